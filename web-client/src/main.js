// Puts the page together, and picks the game that it opens with. A game needs only `/v1/info`, a stepper and the
// screen. All else is a part, which starts by itself and which nothing else waits for.

import { retryAfter } from "./api/stepper.js";
import { changeAddress } from "./browser/address.js";
import { listenToFocus, watchAttention } from "./browser/focus.js";
import { addressOf } from "./browser/home.js";
import { ifAllowed } from "./browser/optional.js";
import { Store } from "./browser/storage.js";
import { Controls } from "./input/controls.js";
import { listenToKeyboard } from "./input/keyboard.js";
import { listenToMouse } from "./input/mouse.js";
import { Edge } from "./net/edge.js";
import { GamePage } from "./page/page.js";
import { PreferenceStore } from "./settings/preferences.js";
import { Settings } from "./settings/settings.js";
import { momentOf, ownerOf, readLink } from "./solo/formats.js";
import { Saves } from "./solo/saves.js";
import { newGame, Solo } from "./solo/session.js";
import { askedGame } from "./start/asked-game.js";
import { byId } from "./ui/dom.js";
import { loadModule } from "./ui/lazy.js";
import { reason, toast } from "./ui/messages.js";
import { reviewNotice } from "./ui/notice.js";
import { startPart } from "./ui/parts.js";
import { listenToTabs, onFirstOpen, openPanel } from "./ui/tabs.js";

/** @import { Info } from "./api/model.js" */

// The scripts have arrived, so starter.js has nothing to do.
byId("starter").remove();

const query = new URLSearchParams(location.search);
const navigation = /** @type {PerformanceNavigationTiming | undefined} */ (
  performance.getEntriesByType("navigation")[0]
);
/** How the player came here, which a reload by starter.js does not change. */
const arrival = history.state?.starter?.type ?? navigation?.type;
ifAllowed(() => history.replaceState(null, ""));
const browserStore = new Store(() => localStorage);
const settings = new Settings(browserStore);
addEventListener("storage", ({ key }) => (!key || key.endsWith("/settings")) && settings.refresh());
// Before the touch controls have loaded, so that the page is laid out once.
document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
document.body.classList.toggle("embed", query.has("embed"));
listenToFocus();
listenToTabs();

const site = await fetchInfo();
const own = query.has("game") ? await startPart("Your game", startOwnGame) : null;
const info = own?.info ?? site;
const preferences = new PreferenceStore(browserStore, info.game.identity);
const stepper = own?.stepper ?? new Edge(info.settings, navigation?.nextHopProtocol, query.get("transport"));
const page = new GamePage(info, stepper, settings, preferences);
page.ownFiles = own?.stepper.read;
const saves = new Saves(info.game, browserStore, new Store(() => sessionStorage));
const asked = askedGame(query, info.maps);
const solo = new Solo(page, saves, { record: asked.game.record });
page.solo = solo;

startPart("The header", describeGame);
const controls = listenToPlayer();
const { unhurried } = page;
const framing = startPart("The picture", async () => {
  await unhurried;
  /** @type {typeof import("./picture/framing.js")} */
  const { Framing } = await load("The picture", "./picture/framing.js");
  page.framing = new Framing(page);
});
startPart("Touch", async () => {
  if (!document.body.matches(".touch")) await unhurried;
  /** @type {typeof import("./input/touch.js")} */
  const { listenToTouch } = await load("The controls", "./input/touch.js");
  listenToTouch(controls);
});
startPart("The gamepad", async () => {
  await unhurried;
  /** @type {typeof import("./input/gamepad.js")} */
  const { listenToGamepads } = await load("The controls", "./input/gamepad.js");
  listenToGamepads(controls);
});
const engine = startPart("The engine in the page", async () => {
  await unhurried;
  /** @type {typeof import("./page/frame-source.js")} */
  const { frameSourceOf } = await load("The engine", "./page/frame-source.js");
  await frameSourceOf(page).started;
});
// If no frame comes, the panels may be the way out: to export a save, or to start another game.
const panels = startPart("The panels", async () => {
  // On a narrow link, frames must be fitted to it before so much is fetched.
  await framing;
  /** @type {typeof import("./panels/index.js")} */
  const { fillPanels } = await load("The panels", "./panels/index.js");
  return fillPanels(page, solo, saves, asked);
});
settings.watch(({ volume }) => page.setVolume(Math.max(0, Math.min(1, volume / 100))));
// For tests and the curious. It can change nothing.
Object.assign(globalThis, { edgedoom: { status } });

for (const complaint of asked.complaints) toast(complaint);
startPart("The game that was asked for", chooseFirstGame);
addEventListener("hashchange", openLink);
if (info.settings.watch) {
  startPart("Watching", async () => {
    /** @type {typeof import("./solo/watch.js")} */
    const { followChanges } = await load("Watching", "./solo/watch.js");
    await followChanges(page, saves);
  });
}
if (page.edgeless && !own) await engine;
if (info.settings.rooms) await startPart("Multiplayer", offerRooms);
if (!page.driver) page.playAlone();

/**
 * @param {string} what
 * @param {string} path
 */
function load(what, path) {
  return loadModule(what, new URL(path, import.meta.url));
}

async function startOwnGame() {
  /** @type {typeof import("./files/start.js")} */
  const shelf = await load("Your game", "./files/start.js");
  return shelf.startOwnGame(site, query);
}

/** @returns {Promise<Info>} */
async function fetchInfo() {
  for (let wait = 500; ; wait = Math.min(2 * wait, 10_000)) {
    const response = await fetch(addressOf("/v1/info")).catch(() => null);
    const found = response?.ok && (await response.json().catch(() => null));
    if (found) return found;
    reviewNotice({ game: () => ({ title: "Cannot reach the server", text: "Trying again…" }) });
    const pause = Math.max(wait, response ? retryAfter(response.headers) : 0);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function describeGame() {
  document.title = `${info.title} · edgedoom`;
  byId("game-title").textContent = info.title + (info.author ? `, by ${info.author}` : "");
  byId("version").textContent = `edgedoom ${info.version}`;
  byId("tab-rooms").hidden = !info.settings.rooms;
  const { source } = info.settings;
  byId("legal").hidden = !source;
  if (source && /^(https?:|\/)/.test(source)) {
    byId("source").setAttribute("href", source.startsWith("/") ? addressOf(source) : source);
  }
}

function listenToPlayer() {
  const alone = () => page.driver === solo;
  const controls = new Controls(
    {
      send: (event) => {
        page.steered = true;
        page.driver?.input(event);
      },
      rewind: (held) => alone() && solo.setRewinding(held),
      command: (control, down) => page.driver?.command?.(control, down),
      wake: () => alone() && solo.wake(),
      view: () => {
        const phase = page.reply?.phase;
        const ended = phase === "intermission" || phase === "finale";
        return { ...page.interface, title: phase === "title", ended, shape: page.screen.shape };
      },
    },
    settings.values,
  );
  listenToKeyboard(controls, settings.values);
  const pointer = listenToMouse(byId("glass"), controls, settings.values);
  page.onmenu = pointer.followMenu;
  page.release = () => {
    controls.releaseAll();
    pointer.release();
  };
  watchAttention((away) => {
    if (away) page.release();
    solo.setAway(away);
  });
  for (const gesture of ["keydown", "pointerdown", "pointerup"])
    addEventListener(gesture, () => page.unlockAudio(), true);
  return controls;
}

/** Each game opened here lies over the one before, which comes back if the function refuses it. */
function chooseFirstGame() {
  const discarded = "wasDiscarded" in document && document.wasDiscarded;
  const returning = arrival === "reload" || arrival === "back_forward" || discarded;
  const last = asked.game.map && !returning ? null : saves.resumable();
  if (asked.game.map) solo.open(newGame(asked.game), { intruding: !last });
  else if (info.opens_on_map && !last) solo.open(newGame({ ...asked.game, map: info.start_map }));
  if (asked.game.map && asked.start && !last) {
    solo.open({ ...newGame({ ...asked.game, starts: [asked.start] }), origin: "That place" }, { intruding: true });
  }
  if (last && "save" in last) solo.open(momentOf(last.save, "Your last game"), { resumed: true });
  else if (last) toast(`Your last game cannot be opened: ${last.damage}.`);
  openLink();
}

async function openLink() {
  const address = location.href;
  if (!/[#&](state|run)(=|&|$)/.test(location.hash)) return;
  // A reload should resume the game, not go back to where the link began it.
  changeAddress((url) => (url.hash = ""));
  try {
    const moment = readLink(address);
    if (!moment || !info.game.identity.startsWith(ownerOf(moment.start))) {
      const loadFiles = await panels;
      if (!loadFiles) throw new Error("the page's panels did not start");
      return await (await loadFiles()).follow(address);
    }
    if (page.driver?.leaving?.()) {
      /** @type {typeof import("./page/driver.js")} */
      const { mayLeave } = await load("The panels", "./page/driver.js");
      if (!(await mayLeave(page.driver))) return;
    }
    solo.open(moment, { intruding: true });
  } catch (error) {
    toast(`This link cannot be opened: ${reason(error)}.`);
  }
}

/** Loads multiplayer when it is first wanted. Settles when a room in the address has had its turn. */
async function offerRooms() {
  const mountRooms = async () => {
    /** @type {typeof import("./rooms/index.js")} */
    const { mount } = await load("Multiplayer", "./rooms/index.js");
    return mount(page, byId("panel-rooms"));
  };
  /** @type {Promise<{invite: () => unknown} | void> | undefined} */
  let rooms;
  const mounted = () => (rooms ??= startPart("Multiplayer", mountRooms));

  onFirstOpen("rooms", mounted);
  for (const invite of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("button.invite"))) {
    invite.hidden = false;
    invite.onclick = async () => {
      if (invite.ariaBusy) return;
      invite.ariaBusy = "true";
      try {
        await (await mounted())?.invite();
      } finally {
        invite.ariaBusy = null;
      }
    };
  }
  if (query.has("room") || new URLSearchParams(location.hash.slice(1)).has("room")) {
    openPanel("rooms");
    await mounted();
  }
}

function status() {
  const { tic, phase, map, players, music, recording } = page.reply ?? {};
  const { total } = page.meter;
  const shown = { tic, phase, map, players, music, recording, interface: page.interface };
  const { local, transport = null } = page.stepper;
  return { ...total, ...shown, local, transport, layered: page.framing?.status() ?? null, ...solo.status(), driver: page.driver?.status?.() };
}
