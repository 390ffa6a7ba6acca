// Multiplayer: the lobby, and the room that the page's address names.

import { changeAddress } from "../browser/address.js";
import { pageAddress } from "../browser/home.js";
import { choose } from "../ui/ask.js";
import { button } from "../ui/dom.js";
import { loadStyle } from "../ui/lazy.js";
import { reason } from "../ui/messages.js";
import { partingOf } from "./condition.js";
import { Directory } from "./directory.js";
import { heldSeats } from "./held-seats.js";
import { Lobby } from "./lobby.js";
import { profile } from "./profile.js";
import { replayButton } from "./replays.js";
import { Session } from "./session.js";
import { RoomView } from "./view.js";
import { roomNameOf } from "./words.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Seat } from "./held-seats.js" */
/** @import { Way } from "./lobby.js" */

/**
 * The address always says where the player is, so that a reload comes back there.
 * @param {string | null} room
 * @param {boolean} watching
 */
function setAddress(room, watching) {
  changeAddress((url) => {
    url.hash = "";
    for (const name of ["room", "watch", "map"]) url.searchParams.delete(name);
    if (room) url.searchParams.set("room", room);
    if (watching) url.searchParams.set("watch", "1");
  });
}

function askedRoom() {
  const query = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  // A link from a chat or a mail often has the sentence's punctuation stuck to it.
  const [id, watch] = ["room", "watch"].map((name) =>
    query
      .get(name)
      ?.toLowerCase()
      .replace(/[^0-9a-z]/g, ""),
  );
  return { id, spectate: watch !== undefined && !["0", "false", "no", "off"].includes(watch) };
}

/**
 * A room begins its level afresh, so a player who has got somewhere in their own game is asked first.
 * @param {GamePage} page
 * @param {string} map empty for the game's first
 */
async function mayStartOver({ driver, solo, reply, steered, meter }, map) {
  if (driver !== solo || !reply || reply.phase === "title") return true;
  const resumed = reply.tic > meter.total.tics + 1;
  if (!steered && !resumed) return true;
  const text = `A room plays ${map || "the game"} from its start. Your own game waits where it is, until you leave the room.`;
  return (await choose({ title: "Start again with a friend?", text, no: "Play on alone" }, ["Make a room"])) === 0;
}

/**
 * Called once: when the player first opens the panel or invites a friend, or at once if the address names a room.
 * @param {GamePage} page
 * @param {HTMLElement} panel
 */
export async function mount(page, panel) {
  await loadStyle("Multiplayer", new URL("rooms.css", import.meta.url));
  const directory = new Directory(page.info, new URLSearchParams(location.search).get("transport"));
  const lobby = new Lobby(directory, page.info, join);
  /** @type {RoomView | null} */
  let current = null;
  /** @type {Seat | null} That which this page is in. */
  let seat = null;
  addEventListener("pagehide", () => seat && heldSeats.leaveHeld(seat));
  lobby.reset(null);
  show(lobby.element);

  const asked = askedRoom();
  if (asked.id) join(asked.id, { spectate: asked.spectate, unasked: true });
  return { invite };

  /** @param {...HTMLElement} content shown from its top, however far the last was scrolled */
  function show(...content) {
    panel.replaceChildren(...content);
    if (!panel.hidden) panel.parentElement?.scrollTo(0, 0);
  }

  /** @param {Seat | null} now */
  function occupy(now) {
    if (seat && seat.token !== now?.token) heldSeats.drop(seat.token);
    if (now) heldSeats.occupy(now);
    seat = now;
  }

  /** Passes on the link of the player's room. For a player in none, it makes a private one on their map. */
  async function invite() {
    try {
      if (!current) {
        const map = (page.reply?.phase === "level" && page.reply.map) || "";
        if (!(await mayStartOver(page, map))) return;
        const rules = { name: roomNameOf(profile.name), map, private: true };
        join((await directory.create(profile.region, rules)).id, { unasked: true });
      }
      await current?.offerLink().pass();
    } catch (error) {
      page.toast(`No room could be made: ${reason(error)}.`);
    }
  }

  /**
   * @param {string} id
   * @param {Way} [way]
   */
  function join(id, { spectate = false, made = false, unasked = false } = {}) {
    const claim = profile.claim(id, spectate);
    const identity = { game: page.info.game.identity, name: profile.name, spectate, ...claim };
    let kept = "";
    const session = new Session(page, (ears) => directory.connect(id, ears), identity, {
      changed() {
        const keeping = `${identity.token} ${identity.takeover} ${identity.spectate}`;
        if (keeping !== kept) {
          kept = keeping;
          if (identity.token && identity.takeover) profile.keep(id, identity.token);
          setAddress(id, identity.spectate);
        }
        const { state, rules, seat: number } = session.client.link;
        // While the connection is down, the room's minute is running.
        if (state === "up") occupy(number !== null && identity.token && rules ? { id, name: rules.name, token: identity.token } : null);
        view.update();
        replay.toggleAttribute("hidden", session.client.link.rules?.refereed ?? false);
      },
      news: (news) => view.hear(news),
      command: (control, down) => view.command(control, down),
      ended() {
        const parting = partingOf(session.client.link, {
          rejoin: () => join(id, { spectate: identity.spectate }),
          browse: () => page.openPanel("rooms"),
          alone: () => page.playAlone(),
          reload: () => location.assign(link),
        });
        if (!parting && identity.token && identity.takeover) profile.forget(id, identity.token);
        // The page that has replaced this one has the same token.
        if (session.client.link.ended?.reason === "replaced") seat = null;
        occupy(null);
        view.remove();
        current = null;
        setAddress(null, false);
        lobby.reset(parting && `${parting.title}. ${parting.text}`);
        const played = session.client.match.stretches.some(({ tics }) => tics.length);
        const { rules } = session.client.link;
        // No list leads back to a private room.
        const back = !parting && rules?.private ? [button(`Back to ${rules.name}`, () => join(id))] : [];
        show(...back, lobby.element, ...(played ? [replayButton(page, session.client, "Replay your last match")] : []));
        // Unless it was another game that ended this one.
        if (!parting) queueMicrotask(() => page.driver === session && page.playAlone());
        return parting;
      },
    });
    const link = pageAddress(`?room=${id}`);
    const view = new RoomView(page, session, link);
    const replay = replayButton(page, session.client, "Leave and replay the match");
    page.run(session);
    if (session.client.link.ended) return;
    current = view;
    show(view.element, replay);
    page.openPanel(null);
    if (made) view.offerLink();
    if (unasked && !profile.name.trim()) view.askName();
  }
}
