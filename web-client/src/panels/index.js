// The page around the picture. The first frame needs none of it, so main.js loads it afterwards.

import { offerInstalling } from "../engine/offline.js";
import { listenForFiles, loadFiles } from "../files/opening.js";
import { byId } from "../ui/dom.js";
import { startPart } from "../ui/parts.js";
import { controlsPanel } from "./controls.js";
import { embedSnippet } from "./embed-snippet.js";
import { engineChoice } from "./engine-choice.js";
import { listenToFullScreen } from "./full-screen.js";
import { networkPanel } from "./network.js";
import { pictureChoice } from "./picture-choice.js";
import { playPanel } from "./play.js";
import { savesPanel } from "./saves.js";

/** @import { NewGame } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Saves } from "../solo/saves.js" */
/** @import { Solo } from "../solo/session.js" */

/**
 * @param {GamePage} page
 * @param {Solo} solo
 * @param {Saves} saves
 * @param {{game: NewGame}} asked by the page's address
 * @returns what loads the part of the page that opens files and replays
 */
export function fillPanels(page, solo, saves, asked) {
  startPart("Full screen", listenToFullScreen);
  startPart("The Controls panel", () => controlsPanel(page.settings));
  startPart("The Play panel", () => playPanel(page, solo, asked.game));
  startPart("The Saves panel", () => savesPanel(page, solo, saves));
  startPart("The Network panel", () => networkPanel(page));
  startPart("The markup for other sites", () => embedSnippet(page));
  startPart("Installing", offerInstalling);
  startPart("Opening files", () => listenForFiles(page));
  holdBehindPickers(solo);
  startPart("The choice of picture", () => pictureChoice(page));
  startPart("The choice of engine", () => engineChoice(page));
  for (const name of ["play", "saves"]) byId(`panel-${name}`).inert = false;
  return () => loadFiles(page);
}

/**
 * The browser's own file chooser and lists take every key, and do not always say when they shut.
 * @param {Solo} solo
 */
function holdBehindPickers(solo) {
  for (const [type, picker] of [["click", "input[type=file]"], ["mousedown", "select"]]) {
    addEventListener(type, ({ target }) => target instanceof Element && target.matches(picker) && solo.hold());
  }
}
