// The way from a room to the replay of its match.

import { TIC_RATE } from "../api/model.js";
import { withFiles } from "../files/opening.js";
import { choose } from "../ui/ask.js";
import { button } from "../ui/dom.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { RoomClient } from "./client.js" */

/**
 * It works after the room has been left too.
 * @param {GamePage} page
 * @param {RoomClient} client
 * @param {string} label
 */
export function replayButton(page, client, label) {
  return button(label, async () => {
    const stretches = client.match.stretches.filter(({ tics }) => tics.length);
    if (!stretches.length) return page.toast("Nothing has been played in this room yet.");
    const text = "This page was away for some of the match, or it was long, so it is in parts.";
    const labels = stretches.map(({ tics }, at) => `Part ${at + 1}: ${Math.ceil(tics.length / TIC_RATE)} s`);
    const chosen =
      stretches[labels.length > 1 ? await choose({ title: "Which part?", text, no: "Cancel" }, labels) : 0];
    if (!chosen) return;
    const run = { start: chosen.start, tics: [...chosen.tics], view: client.view };
    page.openPanel("files");
    withFiles(page, (files) => files.watch(client.link.rules?.name ?? "The match", run));
  });
}
