// The six slots of DOOM's menu, with export and import.

import { StepError } from "../api/stepper.js";
import { mayLeave } from "../page/driver.js";
import { fileText, momentOf, readSave, writeSave } from "../solo/formats.js";
import { byId, el } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { reason } from "../ui/messages.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Save } from "../solo/formats.js" */
/** @import { Saves, Slot } from "../solo/saves.js" */
/** @import { Solo } from "../solo/session.js" */

/** Far more than a save of a day-long recorded run. */
const LARGEST_FILE = 32 << 20;

/**
 * A button that ignores the second click of a double click, by when another may lie under the pointer.
 * @param {string} label
 * @param {string} className
 * @param {() => unknown} run
 */
function action(label, className, run) {
  return el("button", { type: "button", className, onclick: ({ detail }) => detail > 1 || run() }, label);
}

/**
 * @param {string} className
 * @param {Node} picture
 * @param {string} title
 * @param {string} detail
 * @param {...Node} actions
 */
function card(className, picture, title, detail, ...actions) {
  const row = el("div", { className: "row" }, ...actions);
  return el("li", { className }, picture, el("strong", {}, title), el("small", {}, detail), row);
}

/**
 * @param {Save} save
 * @param {boolean} stored
 */
function describe({ map, time }, stored) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [map, !stored ? "not stored: export it" : Number.isNaN(time) ? null : when]
    .filter(Boolean)
    .join(" · ");
}

/**
 * Asks the browser not to clear the saves, once there is one, and tells the player its answer.
 * @param {Saves} saves
 */
function askToKeep(saves) {
  const tell = (/** @type {boolean | undefined} */ kept) =>
    (byId("keeping").textContent = kept
      ? "This browser keeps your saves until you clear its data. Export one to take it elsewhere."
      : "This browser may clear your saves, as Safari does after a week without a visit. " +
        "Export those you want to keep.");
  tell(false);
  navigator.storage?.persisted?.().then(tell, () => {});
  let asked = false;
  // Firefox puts the question to the player, so it waits for a save.
  saves.watch(() => {
    if (asked || !saves.all().some(Boolean)) return;
    asked = true;
    navigator.storage?.persist?.().then(tell, () => {});
  });
}

/**
 * @param {GamePage} page
 * @param {Solo} solo
 * @param {Saves} saves
 */
export function savesPanel(page, solo, saves) {
  /** @param {() => void} open */
  const loader = (open) =>
    action("Load", "", async () => {
      if (!(await mayLeave(page.driver))) return;
      open();
      page.openPanel(null);
    });

  /** @param {Save} save */
  const exporter = (save) =>
    action("Export", "quiet", async () => {
      // A stored save, such as one made during an outage, may still hold the player's things.
      const state = await solo.keeper.strip(save.state).catch(() => save.state);
      download(`${save.name}.edgedoom.json`, writeSave({ ...save, state }, page.info.game));
    });

  /**
   * @param {Slot} slot
   * @param {number} index
   */
  const row = (slot, index) => {
    const number = el("span", { className: "number" }, String(index + 1));
    const deleter = action("Delete", "quiet", () => saves.delete(index));
    if (slot && "damage" in slot) return card("slot", number, "Cannot be opened", slot.damage, deleter);
    if (slot) {
      const { save, stored } = slot;
      const load = loader(() => solo.open(momentOf(save, "That save")));
      const picture = save.picture ? el("img", { src: save.picture, alt: "" }) : number;
      return card("slot", picture, save.name, describe(save, stored), load, exporter(save), deleter);
    }
    const saver = action("Save here", "quiet solo-only", () => solo.saveTo(index));
    const deleted = saves.deleted(index);
    if (!deleted) return card("slot empty", number, "Empty", "", saver);
    const was = "save" in deleted ? `“${deleted.save.name}” was deleted` : "A save was deleted";
    const undo = action("Undo", "", () => saves.undelete(index));
    return card("slot", number, "Empty", was, undo, saver);
  };

  /** @param {Save} save */
  const earlierRow = (save) =>
    el(
      "li",
      { className: "row" },
      el("small", { className: "grow" }, describe(save, true)),
      loader(() => solo.goBackTo(save)),
      exporter(save),
    );

  const draw = () => {
    const earlier = saves.earlier();
    byId("slots").replaceChildren(...saves.all().map(row));
    byId("earlier").replaceChildren(...earlier.map(earlierRow));
    byId("earlier-title").hidden = earlier.length === 0;
  };
  saves.watch(draw);
  addEventListener("storage", ({ key }) => key?.endsWith("/resume") || saves.changed());
  draw();
  askToKeep(saves);

  /** @param {File} file */
  const importFile = async (file) => {
    try {
      if (file.size > LARGEST_FILE) throw new Error("it is not an edgedoom save");
      const save = readSave(fileText(new Uint8Array(await file.arrayBuffer())), page.info.game);
      save.state = await solo.keeper.strip(save.state).catch((error) => {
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
