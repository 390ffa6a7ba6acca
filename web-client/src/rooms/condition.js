// What to tell the player about a room, worked out from how things stand.

import { SEAT_GRACE_MS, SPECTATOR_DELAY_SECONDS } from "./protocol.js";

/** @import { Notice } from "../ui/notice.js" */
/** @import { RoomClient } from "./client.js" */
/** @import { Link } from "./link.js" */

/** Steps that fail for less time than this are only lost frames. */
const PATIENCE_MS = 2000;

/**
 * What stands between the player and the game, if anything does.
 * @param {RoomClient} client
 * @param {number} now
 * @param {() => void} leave
 * @returns {Notice | null}
 */
export function conditionOf(client, now, leave) {
  const { link, shown, stalled, refusal, failingSince } = client;
  const actions = [{ label: "Leave the room", run: leave }];
  if (link.failing) return { ...outage(link, now), actions };
  if (link.state !== "up" && link.lostAt !== null) return { title: "Reconnecting…", slim: true };
  if (refusal) {
    return { title: "The game cannot go on", text: `${refusal}. Asking the room for its own copy.`, actions };
  }
  if (client.isResting(now)) {
    return { title: "Resting", text: "The game goes on without a picture. Press a key or tap to see it." };
  }
  if (failingSince !== null && now >= failingSince + PATIENCE_MS) {
    const text = "The room plays on, but the server sends this page no frames. Trying again.";
    return { title: "No picture", text, actions };
  }
  if (!shown && link.rules?.refereed && link.me?.seat === null) {
    const text = `A refereed room shows spectators what was played ${SPECTATOR_DELAY_SECONDS} seconds ago.`;
    return { title: "Nothing to watch yet", text, actions };
  }
  if (!shown) return { title: "Joining the room…" };
  if (!stalled) return null;
  return { title: link.rules?.lockstep_ms ? "Waiting for a player" : "Waiting for the room", slim: true };
}

/**
 * @param {Link} link
 * @param {number} now
 */
function outage({ lostAt, seat }, now) {
  if (lostAt === null || seat === null) {
    return { title: "Cannot reach the room", text: "Its server does not answer. Trying again." };
  }
  if (now < lostAt + SEAT_GRACE_MS) {
    const text = "Trying again. If the room is still running, it holds your seat for a minute.";
    return { title: "Connection lost", text };
  }
  const text = "Its server has not answered for over a minute, so your seat is probably gone. Still trying.";
  return { title: "Cannot reach the room", text };
}

/**
 * Why the player is out of a room, and what they can do. Null if they left it.
 * @param {Pick<Link, "ended" | "rules">} link
 * @param {Record<"rejoin" | "browse" | "alone" | "reload", () => void>} ways
 * @returns {Notice | null}
 */
export function partingOf({ ended, rules }, { rejoin, browse, alone, reload }) {
  if (!ended || ended.reason === "left") return null;
  const { reason, detail } = ended;
  const another = { label: "Find another room", run: browse };
  const solo = { label: "Play alone", run: alone };
  if (reason === "replaced") {
    const actions = [{ label: "Play here", run: rejoin }, solo];
    return { title: "You are in this room on another page", text: "Only one page can be you.", actions };
  }
  if (reason === "over") {
    const text = !rules
      ? "A room ends some minutes after everyone has left. Ask for a new link, or check this one."
      : ended.unwelcomed
        ? "It ended while this page was cut off from it: its server restarted, or nobody was left."
        : detail;
    return { title: "This room has ended", text, actions: [another, solo] };
  }
  const again = ["version", "game"].includes(reason)
    ? { label: "Reload", run: reload }
    : { label: "Try again", run: rejoin };
  const title = rules ? "You are out of the room" : "Cannot join the room";
  return { title, text: detail, actions: [again, solo] };
}
