// Long runs of two tabs on the keeper and its storage. tests/browser/two-tabs.test.js has a short one on the whole page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PreferenceStore } from "../../src/settings/preferences.js";
import { Archive } from "../../src/solo/archive.js";
import { momentOf } from "../../src/solo/formats.js";
import { Keeper } from "../../src/solo/keeper.js";
import { Saves } from "../../src/solo/saves.js";
import { firstOf } from "../../src/solo/timeline.js";
import { storage } from "./storage.js";
import { driveTwoTabs } from "./two-tabs.js";

const GAME = { title: "Test", identity: "00ff" };
const nameOf = (state) => new TextDecoder().decode(state);

function browser() {
  const local = storage();
  let made = 0;
  const fresh = (more) => ({ start: new TextEncoder().encode(`moment ${++made}`), tape: null, bare: true, ...more });
  const page = { preferences: new PreferenceStore(local, GAME.identity), screen: { thumbnail() {} }, toast() {} };
  return {
    async open() {
      const session = storage();
      let saves, keeper, moment;
      const go = (next) => {
        moment = next;
        keeper.follow(next ?? { start: {} }, { phase: next ? "level" : "title", map: "E1M1" }, null);
      };
      const load = () => {
        saves = new Saves(GAME, local, session);
        keeper = new Keeper(page, saves);
        const last = saves.resumable();
        go(last && momentOf(last.save));
      };
      load();
      return {
        game: async () => moment && nameOf(moment.start),
        play: () => go(fresh({ first: firstOf(moment) })),
        save: (slot) => (keeper.save(slot, "", moment, "E1M1"), nameOf(moment.start)),
        delete: (slot) => keeper.delete(slot),
        load: (slot) => go(keeper.load(slot)),
        link: () => go(fresh({ borrowed: true })),
        newGame: () => go(fresh()),
        title: () => go(null),
        reload: () => (saves.secure(), load()),
        close: () => saves.secure(),
      };
    },
    outOfReach(names) {
      const saves = new Saves(GAME, local, storage());
      const listed = [...saves.all(), ...[...saves.earlier(), ...saves.replaced()].map(({ text }) => saves.open(text))];
      assert.ok(listed.length <= 6 + 6 * 8, "the storage grows without bound");
      const found = listed.map((slot) => slot && nameOf(slot.save.state));
      return names.filter((name) => !found.includes(name));
    },
  };
}

test("two tabs lose no game and no save, within the number that the page keeps", async () => {
  for (let seed = 1; seed <= 12; seed++) assert.ok((await driveTwoTabs(browser(), seed, 120)).length > 16);
});

for (const [what, kinds] of Object.entries({ "a replaced save": /was/, "a game that is left": /earlier|attempt|ended/ })) {
  test(`that test fails if ${what} is not set aside`, async (t) => {
    const { add } = Archive.prototype;
    t.mock.method(Archive.prototype, "add", function (kind, text, outdated) {
      return kinds.test(kind) ? (this.forget(null, text), true) : add.call(this, kind, text, outdated);
    });
    await assert.rejects(driveTwoTabs(browser(), 1, 120), /lost with seed 1/);
  });
}
