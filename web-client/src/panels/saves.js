// The six slots of DOOM's menu, with export and import, and all else that the browser keeps.

import { Store } from "../browser/storage.js";
import { describeData } from "../files/needs.js";
import { mayLeave } from "../page/driver.js";
import { MOST_KEPT, slotOf } from "../solo/archive.js";
import { momentOf } from "../solo/formats.js";
import { importSaves } from "../solo/import.js";
import { findStrays } from "../solo/strays.js";
import { choose } from "../ui/ask.js";
import { byId, el } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { drawRows } from "./rows.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Entry } from "../solo/archive.js" */
/** @import { Save } from "../solo/formats.js" */
/** @import { Saves, Slot } from "../solo/saves.js" */
/** @import { Solo } from "../solo/session.js" */
/** @import { Strays } from "../solo/strays.js" */
/** @import { Moment } from "../solo/timeline.js" */
/** @import { Row } from "./rows.js" */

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
 * @param {Node | string} picture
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
 * Adds a list to the panel, which is in sight only while it has rows. Returns what draws them.
 * @param {string} id
 * @param {string} title
 * @param {string} about
 */
function section(id, title, about) {
  const list = el("ol", { id, className: "list" });
  const box = el("div", { hidden: true }, el("h3", {}, title), el("p", { className: "hint" }, about), list);
  box.className = "aside-list";
  byId("panel-saves").append(box);
  return (/** @type {Row[]} */ rows) => {
    drawRows(list, rows, byId("import"));
    box.hidden = rows.length === 0;
  };
}

/** @param {() => void} remove is called if the player confirms */
function remover(remove) {
  const words = { title: "Remove this for good?", text: "It cannot be brought back.", no: "Keep" };
  return action("Remove", "quiet", async () => (await choose(words, ["Remove"])) === 0 && remove());
}

/**
 * @param {GamePage} page
 * @param {Solo} solo
 * @param {Saves} saves
 */
export function savesPanel(page, solo, saves) {
  const { keeper } = solo;
  /** @param {() => Moment | null} find */
  const loader = (find) =>
    action("Load", "", async () => {
      const moment = (await mayLeave(page.driver)) && find();
      if (!moment) return;
      solo.open(moment);
      page.openPanel(null);
    });
  /** @param {Save} save */
  const exporter = (save) => action("Export", "quiet", () => keeper.export(save));

  /**
   * @param {Slot} slot
   * @param {number} index
   * @param {Entry | undefined} deleted
   */
  const slotRow = (slot, index, deleted) => {
    const number = el("span", { className: "number" }, String(index + 1));
    const deleter = action("Delete", "quiet", () => keeper.delete(index));
    if (slot && "damage" in slot) return card("slot", number, "Cannot be opened", slot.damage, deleter);
    if (slot) {
      const { save, stored } = slot;
      const picture = save.picture ? el("img", { src: save.picture, alt: "" }) : number;
      // The slot's state may have been tidied since this row was made.
      const load = loader(() => keeper.load(index));
      return card("slot", picture, save.name, describe(save, stored), load, exporter(save), deleter);
    }
    const saver = action("Save here", "quiet solo-only", () => solo.saveTo(index));
    if (!deleted) return card("slot empty", number, "Empty", "", saver);
    const old = saves.open(deleted.text);
    const was = "save" in old ? `“${old.save.name}” was deleted` : "A save was deleted";
    return card("slot", number, "Empty", was, action("Undo", "", () => saves.putBack(deleted)), saver);
  };

  /** @param {Entry} entry */
  const keptRow = (entry) => {
    const [kept, slot] = [saves.open(entry.text), slotOf(entry)];
    const back = slot === null ? [] : [action("Put back", "", () => saves.putBack(entry))];
    const remove = remover(() => saves.remove(entry));
    if ("damage" in kept) {
      const raw = action("Export", "quiet", () => download("unread.edgedoom.json", entry.text));
      return card("kept", "", "Cannot be opened", kept.damage, ...back, raw, remove);
    }
    const { save } = kept;
    // A game goes on from its record. A save stays as it is.
    const moment = () => momentOf(slot === null ? save : { ...save, kept: undefined }, "That game");
    const detail = slot === null ? describe({ ...save, map: null }, true) : `Slot ${slot + 1} · ${describe(save, true)}`;
    return card("kept", "", save.name, detail, loader(moment), ...back, exporter(save), remove);
  };

  const drawGames = section("earlier", "Earlier games", `The last ${MOST_KEPT} at least, from this tab and others.`);
  const drawReplaced = section("replaced", "Overwritten and deleted saves", `The last ${MOST_KEPT} of each slot.`);
  /** @type {(entry: Entry) => Row} */
  const kept = (entry) => ({ key: entry.key, make: () => keptRow(entry) });
  const draw = () => {
    const replaced = saves.replaced();
    const slots = saves.all().map((slot, index) => {
      const deleted = slot ? undefined : replaced.find((entry) => slotOf(entry) === index);
      const holds = slot && "save" in slot ? [slot.save.name, slot.save.time, slot.stored, slot.save.state.join()] : slot;
      return { key: JSON.stringify([index, holds, deleted?.key]), make: () => slotRow(slot, index, deleted) };
    });
    drawRows(byId("slots"), slots, byId("import"));
    drawGames(saves.earlier().map(kept));
    drawReplaced(replaced.map(kept));
  };
  saves.watch(draw);
  addEventListener("storage", ({ key }) => {
    // Another tab's game is written every second, and changes nothing but its own row.
    if (key?.endsWith("/resume")) drawGames(saves.earlier().map(kept));
    else saves.changed();
  });
  draw();
  listStrays(page);
  askToKeep(saves);

  const picker = /** @type {HTMLInputElement} */ (byId("import-file"));
  byId("import").onclick = () => picker.click();
  picker.onchange = async () => {
    await importSaves(page, keeper, [...(picker.files ?? [])]);
    picker.value = "";
  };
}

/**
 * Lists what was saved with other game data, and says so once if that is another version of this game.
 * @param {GamePage} page
 */
function listStrays(page) {
  const store = new Store(() => localStorage);
  const about = "These need the WADs that they were made with. Open those in Files to play them.";
  const drawGroups = section("strays", "Saved with other game data", about);
  /** @param {Strays} strays */
  const group = ({ game, saves }) => {
    const list = el("ol", { className: "list" });
    const rows = saves.map(({ key, text, save }) => {
      const exporter = action("Export", "quiet", () => download(`${save.name}.edgedoom.json`, text));
      const remove = () => {
        store.set(key, null);
        rows.splice(rows.indexOf(row), 1);
        drawRows(list, rows, byId("import"));
      };
      /** @type {Row} */
      const row = { key, make: () => card("kept", "", save.name, describe(save, true), exporter, remover(remove)) };
      return row;
    });
    drawRows(list, rows, byId("import"));
    const open = game.title === page.info.game.title;
    return el("li", {}, el("details", { open }, el("summary", {}, describeData(game)), list));
  };
  const groups = findStrays(store, page.info.game);
  drawGroups(groups.map((strays) => ({ key: strays.game.identity, make: () => group(strays) })));

  const { game, settings } = page.info;
  const told = `${game.identity}/told_of_others`;
  // A map's author makes another version with every save.
  if (settings.watch || store.get(told) || !groups.some((strays) => strays.game.title === game.title)) return;
  const text = `Your saves from another version of ${game.title} are kept, but need that version.`;
  if (document.body.matches(".embed")) return page.toast(`${text} Saves lists them, at ${location.host}.`);
  store.set(told, "1");
  const run = () => {
    page.openPanel("saves");
    byId("strays").scrollIntoView();
  };
  page.toast(text, { label: "Show them", run });
}
