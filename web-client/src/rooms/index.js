// Multiplayer: the lobby, and the room that the page's address names.

import { el } from "../ui/dom.js";
import { Directory } from "./directory.js";
import { Lobby } from "./lobby.js";
import { profile } from "./profile.js";
import { Session } from "./session.js";
import { RoomView } from "./view.js";

/** @import { GamePage } from "../page.js" */

/**
 * The address always says where the player is, so that a reload comes back there.
 * @param {string | null} room
 * @param {boolean} watching
 */
function setAddress(room, watching) {
  const url = new URL(location.href);
  url.hash = "";
  for (const name of ["room", "watch", "map"]) url.searchParams.delete(name);
  if (room) url.searchParams.set("room", room);
  if (watching) url.searchParams.set("watch", "1");
  history.replaceState(null, "", url);
}

/**
 * @param {GamePage} page
 * @param {HTMLElement} panel
 */
export async function mount(page, panel) {
  await new Promise((settle) => {
    const href = new URL("rooms.css", import.meta.url).href;
    document.head.append(el("link", { rel: "stylesheet", href, onload: settle, onerror: settle }));
  });
  const directory = new Directory(page.info);
  const lobby = new Lobby(directory, page.info.maps, join);
  lobby.reset(null);
  panel.replaceChildren(lobby.element);

  const query = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  // A link from a chat or a mail often has the sentence's punctuation stuck to it.
  const asked = query
    .get("room")
    ?.toLowerCase()
    .replace(/[^0-9a-z]/g, "");
  if (asked) join(asked, query.has("watch"));

  /**
   * @param {string} id
   * @param {boolean} spectate
   */
  function join(id, spectate) {
    const identity = { game: page.info.game.identity, name: profile.name, spectate, ...profile.claim(id) };
    let kept = "";
    const session = new Session(page, directory.socketUrl(id), identity, {
      changed() {
        const keeping = `${identity.token} ${identity.takeover} ${identity.spectate}`;
        if (keeping !== kept) {
          kept = keeping;
          if (identity.token && identity.takeover) profile.keep(id, identity.token);
          setAddress(id, identity.spectate);
        }
        view.update();
      },
      news: (news) => view.chat.add(news),
      ended(problem) {
        view.remove();
        setAddress(null, false);
        lobby.reset(problem);
        panel.replaceChildren(lobby.element);
        if (problem) page.openPanel("rooms");
        // Unless it was another game that ended this one.
        queueMicrotask(() => page.driver === session && page.playAlone());
      },
    });
    const view = new RoomView(page, session, `${location.origin}/?room=${id}`);
    panel.replaceChildren(view.element);
    page.overlay.append(view.overlay);
    page.openPanel(null);
    page.run(session);
  }
}
