// The page's rules that turn events into commands. The engine's are tested on the same cases.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CommandBuilder } from "../../src/rooms/commands.js";

const { cases } = JSON.parse(readFileSync(new URL("../../../tests/fixtures/commands.json", import.meta.url)));
/** The JSON API names weapons, and the page numbers them. */
const WEAPONS =
  "fist pistol shotgun chaingun rocket_launcher plasma_rifle bfg chainsaw super_shotgun".split(" ");

for (const [rule, rows] of Object.entries(cases)) {
  test(rule, () => {
    const builder = new CommandBuilder();
    const player = { weapon: WEAPONS.indexOf("pistol"), weapons: 0b11 };
    for (const row of rows) {
      const { events = [], repeat = 1, cmd, then } = row;
      for (let tic = 0; tic < repeat; tic++) {
        assert.deepEqual(builder.build(tic ? [] : events, player), cmd, JSON.stringify(row));
      }
      if (then) player.weapon = WEAPONS.indexOf(then.weapon);
      for (const name of then?.weapons ?? []) player.weapons |= 1 << WEAPONS.indexOf(name);
    }
  });
}
