// Takes in a save file, however it came to the page.

import { StepError } from "../api/stepper.js";
import { reason } from "../ui/messages.js";
import { fileText, readSave } from "./formats.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Keeper } from "./keeper.js" */

/** Far more than a save of a day-long recorded run. */
const LARGEST_FILE = 32 << 20;

/** @param {File} file */
export async function saveText(file) {
  if (file.size > LARGEST_FILE) throw new Error("it is not an edgedoom save");
  return fileText(new Uint8Array(await file.arrayBuffer()));
}

/**
 * Tells the player how each has fared.
 * @param {GamePage} page
 * @param {Keeper} keeper
 * @param {File[]} files
 */
export async function importSaves(page, keeper, files) {
  for (const file of files) {
    try {
      const save = readSave(await saveText(file), page.info.game);
      save.state = await keeper.strip(save.state).catch((error) => {
        throw error instanceof StepError ? error : new Error("the server could not be reached to check it");
      });
      const stored = keeper.import(save);
      page.toast(`Imported “${save.name}”${stored ? "" : ", but the browser's storage is full or blocked"}.`);
    } catch (error) {
      page.toast(`${file.name} was not imported: ${reason(error)}.`);
    }
  }
}
