// The six slots of DOOM's menu, with export and import.

import { StepError } from "../net/stepper.js";
import { fileText, momentOf, readSave, writeSave } from "../solo/formats.js";
import { button, byId, el } from "./dom.js";
import { download } from "./files.js";
import { reason } from "./messages.js";

/** @import { GamePage } from "../page.js" */
/** @import { Saves, Slot } from "../solo/saves.js" */
/** @import { Solo } from "../solo/session.js" */

/** Far more than a save of a day-long recorded run. */
const LARGEST_FILE = 32 << 20;

/**
 * @param {GamePage} page
 * @param {Solo} solo
 * @param {Saves} saves
 */
export function savesPanel(page, solo, saves) {
  /** @param {number} index */
  const deleter = (index) => {
    const control = button(
      "Delete",
      () => {
        if (control.classList.contains("danger")) return saves.delete(index);
        control.classList.add("danger");
        control.textContent = "Sure?";
        setTimeout(draw, 5000);
      },
      "quiet",
    );
    return control;
  };

  /**
   * @param {Slot} slot
   * @param {number} index
   */
  const row = (slot, index) => {
    /** @type {(title: string, detail: string, picture: string | null, ...actions: Node[]) => HTMLElement} */
    const card = (title, detail, picture, ...actions) =>
      el(
        "li",
        { className: slot ? "slot" : "slot empty" },
        picture
          ? el("img", { src: picture, alt: "" })
          : el("span", { className: "number" }, String(index + 1)),
        el("strong", {}, title),
        el("small", {}, detail),
        el("div", { className: "row" }, ...actions),
      );
    if (!slot)
      return card(
        "Empty",
        "",
        null,
        button("Save here", () => solo.saveTo(index), "quiet solo-only"),
      );
    if ("damage" in slot) return card("Cannot be opened", slot.damage, null, deleter(index));
    const { save, stored } = slot;
    const when = new Date(save.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const detail = [save.map, !stored ? "not stored: export it" : Number.isNaN(save.time) ? null : when];
    return card(
      save.name,
      detail.filter(Boolean).join(" · "),
      save.picture,
      button("Load", () => {
        solo.open(momentOf(save, "That save"));
        page.openPanel(null);
      }),
      button(
        "Export",
        () => download(`${save.name}.edgedoom.json`, writeSave(save, page.info.game)),
        "quiet",
      ),
      deleter(index),
    );
  };

  const draw = () => byId("slots").replaceChildren(...saves.all().map(row));
  saves.onchange = draw;
  addEventListener("storage", ({ key }) => key?.endsWith("/resume") || draw());
  draw();

  /** @param {File} file */
  const importFile = async (file) => {
    try {
      if (file.size > LARGEST_FILE) throw new Error("it is not an edgedoom save");
      const save = readSave(fileText(new Uint8Array(await file.arrayBuffer())), page.info.game);
      await page.step({ start: save.state, tics: [] }, false).catch((error) => {
        throw error instanceof StepError ? error : new Error("the server could not be reached to check it");
      });
      const free = saves.all().indexOf(null);
      if (free < 0) throw new Error("all six slots are taken. Delete a save first");
      const stored = saves.put(free, save);
      page.toast(`Imported “${save.name}”${stored ? "" : ", but the browser's storage is full or blocked"}.`);
    } catch (error) {
      page.toast(`${file.name} was not imported: ${reason(error)}.`);
    }
  };

  const picker = /** @type {HTMLInputElement} */ (byId("import-file"));
  byId("import").onclick = () => picker.click();
  picker.onchange = async () => {
    for (const file of [...(picker.files ?? [])]) await importFile(file);
    picker.value = "";
  };
}
