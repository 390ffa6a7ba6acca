// How a run went, as speedrunners give it.

import { button, el } from "../ui/dom.js";
import { clock, SKILLS } from "./words.js";

/** @import { Mark, Results } from "../engine/loader.js" */

/**
 * @param {Results} results
 * @param {Mark[]} marks
 * @param {(tic: number) => void} seek
 */
export function drawResults({ levels, time, skill, category }, marks, seek) {
  const starts = marks.filter(({ kind }) => kind === "level");
  const rows = levels.map(({ map, tics, kills, items, secrets, finished }, at) => {
    const shares = [kills, items, secrets].map(({ count, total }) => `${count}/${total}`);
    const cells = [finished ? clock(tics) : `(${clock(tics)})`, ...shares].map((text) => el("td", {}, text));
    return el(
      "tr",
      {},
      el(
        "th",
        {},
        button(map, () => seek(starts[at].tic), "quiet"),
      ),
      ...cells,
    );
  });
  const head = el(
    "tr",
    {},
    ...["Map", "Time", "Kills", "Items", "Secrets"].map((name) => el("th", {}, name)),
  );
  const deaths = levels.reduce((sum, level) => sum + level.deaths, 0);
  const facts = [
    ["Category", category ?? "None: it begins in the middle of a game"],
    ["Skill", `${skill}, ${SKILLS[skill - 1]}`],
    ["Time", time === null ? "No level was finished" : clock(time)],
    ["Deaths", String(deaths)],
    ["Kills", "The game's own tally, which counts raised and spawned monsters"],
  ];
  return [
    el("dl", {}, ...facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows)),
  ];
}
