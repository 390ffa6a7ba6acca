/**
 * Copies text, and returns whether it could. Call it within the click, even if the text is yet to come:
 * Safari allows no copy later. If it could not, the text is left selected in `box`.
 * @param {string | Promise<string>} text
 * @param {HTMLInputElement} box
 */
export async function copyText(text, box) {
  const written = write(text).then(
    () => true,
    () => false,
  );
  box.value = typeof text === "string" ? text : await text;
  box.hidden = false;
  if (await written) return true;
  // Plain HTTP has no `navigator.clipboard`, but the old way works.
  box.select();
  if (!document.execCommand("copy")) return false;
  box.blur();
  return true;
}

/** @param {string | Promise<string>} text */
async function write(text) {
  if (typeof text === "string") return navigator.clipboard.writeText(text);
  const type = "text/plain";
  const blob = text.then((found) => new Blob([found], { type }));
  // Its failure is the text's, which the caller is told of.
  blob.catch(() => {});
  return navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
}
