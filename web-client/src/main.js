// Puts the page together, and picks the game that it opens with.

import { askedGame } from "./address.js";
import { Controls } from "./input/controls.js";
import { listenToGamepads } from "./input/gamepad.js";
import { listenToKeyboard } from "./input/keyboard.js";
import { listenToMouse } from "./input/mouse.js";
import { listenToTouch } from "./input/touch.js";
import { httpStepper, retryAfter } from "./net/stepper.js";
import { GamePage } from "./page.js";
import { Settings } from "./settings.js";
import { momentOf, readLink } from "./solo/formats.js";
import { Saves } from "./solo/saves.js";
import { newGame, Solo } from "./solo/session.js";
import { Store } from "./storage.js";
import { controlsPanel } from "./ui/controls-panel.js";
import { byId } from "./ui/dom.js";
import { engineChoice } from "./ui/engine-choice.js";
import { reason, showNotice, toast } from "./ui/messages.js";
import { networkPanel } from "./ui/network-panel.js";
import { playPanel } from "./ui/play-panel.js";
import { savesPanel } from "./ui/saves-panel.js";
import { listenToTabs, onFirstOpen, openPanel } from "./ui/tabs.js";

/** @import { Info } from "./model.js" */

const query = new URLSearchParams(location.search);
const navigation = /** @type {PerformanceNavigationTiming | undefined} */ (
  performance.getEntriesByType("navigation")[0]
);
const browserStore = new Store(() => localStorage);
const settings = new Settings(browserStore);
listenToTabs();
controlsPanel(settings);

const info = await fetchInfo();
const page = new GamePage(info, httpStepper("/v1/step", navigation?.nextHopProtocol));
const saves = new Saves(info.game, browserStore, new Store(() => sessionStorage));
const asked = askedGame(query, info.maps);
const solo = new Solo(page, saves, { record: asked.game.record });
page.solo = solo;

describeGame();
listenToPlayer();
playPanel(page, solo, asked.game);
savesPanel(page, solo, saves);
networkPanel(page);
engineChoice(page, settings, query.get("engine"));
settings.watch(({ volume }) => page.setVolume(Math.max(0, Math.min(1, volume / 100))));
// For tests and the curious. It can change nothing.
Object.assign(globalThis, { edgedoom: { status } });

asked.complaints.forEach(toast);
chooseFirstGame();
addEventListener("hashchange", openLink);
onFirstOpen("rooms", mountRooms);
if (info.settings.rooms && (query.has("room") || new URLSearchParams(location.hash.slice(1)).has("room"))) {
  await new Promise((mounted) => {
    onFirstOpen("rooms", () => mountRooms().then(mounted));
    openPanel("rooms");
  });
}
if (!page.driver) page.playAlone();

/** @returns {Promise<Info>} */
async function fetchInfo() {
  for (let wait = 500; ; wait = Math.min(2 * wait, 10_000)) {
    const response = await fetch("/v1/info").catch(() => null);
    const found = response?.ok && (await response.json().catch(() => null));
    if (found) return found;
    showNotice({ title: "Cannot reach the server", text: "Trying again…" });
    await new Promise((resolve) =>
      setTimeout(resolve, Math.max(wait, response ? retryAfter(response.headers) : 0)),
    );
  }
}

function describeGame() {
  document.title = `${info.game.title} · edgedoom`;
  byId("game-title").textContent = info.game.title;
  byId("version").textContent = `edgedoom ${info.version}`;
  byId("tab-rooms").hidden = !info.settings.rooms;
  const { source } = info.settings;
  byId("legal").hidden = !source;
  if (source && /^(https?:|\/)/.test(source)) byId("source").setAttribute("href", source);
}

function listenToPlayer() {
  const alone = () => page.driver === solo;
  const controls = new Controls(
    {
      send: (event) => page.driver?.input(event),
      rewind: (held) => alone() && solo.setRewinding(held),
      wake: () => alone() && solo.wake(),
      view: () => ({ ...page.interface, title: page.reply?.phase === "title" }),
    },
    settings.values,
  );
  listenToKeyboard(controls, settings.values);
  listenToGamepads(controls);
  listenToTouch(controls);
  const freePointer = listenToMouse(byId("glass"), controls, settings.values);
  page.release = () => {
    controls.releaseAll();
    freePointer();
  };
  for (const gesture of ["keydown", "pointerdown", "pointerup"])
    addEventListener(gesture, () => page.unlockAudio(), true);

  for (const toggle of document.querySelectorAll("button.full-screen")) {
    toggle.toggleAttribute("hidden", !document.fullscreenEnabled);
    toggle.addEventListener("click", () => {
      const change = document.fullscreenElement
        ? document.exitFullscreen()
        : byId("stage").requestFullscreen();
      change.catch((error) => toast(`Full screen was refused: ${reason(error)}.`));
    });
  }
}

/** Each game opened here lies over the one before, which comes back if the function refuses it. */
function chooseFirstGame() {
  const returning =
    navigation?.type === "reload" ||
    navigation?.type === "back_forward" ||
    ("wasDiscarded" in document && document.wasDiscarded);
  const last = asked.game.map && !returning ? null : saves.resumable();
  if (asked.game.map) solo.open(newGame(asked.game));
  if (last && "save" in last) solo.open(momentOf(last.save, "Your last game"));
  else if (last) toast(`Your last game cannot be opened: ${last.damage}.`);
  openLink();
}

function openLink() {
  try {
    const moment = readLink(location.href);
    if (!moment) return;
    solo.open(moment);
  } catch (error) {
    toast(`This link cannot be opened: ${reason(error)}.`);
  }
  // A reload should resume the game, not go back to where the link began it.
  history.replaceState(null, "", location.pathname + location.search);
}

async function mountRooms() {
  try {
    const { mount } = await import("./rooms/index.js");
    await mount(page, byId("panel-rooms"));
  } catch (error) {
    toast(`Multiplayer could not be loaded: ${reason(error)}.`);
    onFirstOpen("rooms", mountRooms);
  }
}

function status() {
  const { tic, phase, map, players, music, recording } = page.reply ?? {};
  const { total } = page.meter;
  const shown = { tic, phase, map, players, music, recording, interface: page.interface };
  return { ...total, ...shown, local: page.stepper.local, ...solo.status(), driver: page.driver?.status?.() };
}
