// Two tabs driven at random, and a ledger of what the page owes their player. It is run on the page's storage alone
// and in a real browser.

import assert from "node:assert/strict";
import { seeded } from "./simulation.js";

/** What docs/playing.md promises: so many games, and so many earlier saves of each slot. */
const PROMISED = 8;

/** The last few of something, each known by a name. */
class Owed extends Set {
  owe(name) {
    this.delete(name);
    this.add(name);
    if (this.size > PROMISED) this.delete([...this][0]);
  }
}

/**
 * Asserts after every step that nothing owed is out of reach, and returns all that is owed at the end.
 * @param browser has `open()`, which gives a tab, and `outOfReach(names)`, which gives those that are lost.
 *   A tab has `game()`, which names its moment or is null at the title, and the methods that are called below.
 */
export async function driveTwoTabs(browser, seed, steps) {
  const random = seeded(seed);
  const below = (bound) => Math.floor(random() * bound);
  const games = new Owed();
  const slots = [0, 1].map(() => ({ holds: null, held: new Owed() }));
  const tabs = [null, null];
  const story = [];
  const owed = () => [...games, ...slots.flatMap(({ holds, held }) => [holds, ...held])].filter((name) => typeof name === "string");

  /** Notes the tab's game as it now stands. A link that nobody has played is not the player's. */
  const note = async (tab) => {
    tab.name = await tab.game();
    if (tab.name && !tab.borrowed) games.owe(tab.name);
  };
  const play = async (tab) => {
    if (!tab.borrowed) games.delete(tab.name);
    tab.borrowed = false;
    await tab.play(below);
    await note(tab);
  };
  const replace = async (tab, how, borrowed = false) => {
    await note(tab);
    await how();
    Object.assign(tab, { borrowed: true, name: null });
    if (!borrowed && (await tab.game())) await play(tab);
  };
  const empty = (slot) => {
    if (slot.holds) slot.held.owe(slot.holds);
    slot.holds = null;
  };
  const actions = {
    play: (tab) => tab.game().then((game) => game && play(tab)),
    async save(tab, at) {
      if (!(await tab.game())) return;
      await play(tab);
      empty(slots[at]);
      games.delete(tab.name);
      slots[at].holds = await tab.save(at);
      await note(tab);
    },
    async delete(tab, at) {
      if (!slots[at].holds) return;
      empty(slots[at]);
      await tab.delete(at);
    },
    load: (tab, at) => slots[at].holds && replace(tab, () => tab.load(at)),
    link: (tab) => replace(tab, () => tab.link(below), true),
    new: (tab) => replace(tab, () => tab.newGame(below)),
    title: (tab) => replace(tab, () => tab.title()),
    async reload(tab) {
      const before = await tab.game();
      await tab.reload();
      tab.borrowed &&= Boolean(before);
      await note(tab);
      if (before) assert.equal(tab.name, before, `a reload changed the game, after ${story}`);
    },
    async close(tab) {
      tabs[tabs.indexOf(tab)] = null;
      await tab.close();
      if (!tab.name || tab.borrowed) return [];
      // If others had pushed it out, it is back now, and takes a place.
      if (!games.has(tab.name)) games.owe(Symbol());
      return [tab.name];
    },
  };

  const kinds = ["save", "new", ...Object.keys(actions)];
  for (let step = 0, deck = []; step < steps; step++) {
    // Dealt from a pack, so that a short run has every kind.
    if (!deck.length) deck = [...kinds];
    const [which, [kind], at] = [below(2), deck.splice(below(deck.length), 1), below(2)];
    story.push(`${kind} in tab ${which}`);
    if (!tabs[which]) {
      tabs[which] = await browser.open();
      await note(tabs[which]);
      if (!tabs[which].name) await actions.new(tabs[which]);
    }
    const closed = await actions[kind](tabs[which], at);
    const lost = await browser.outOfReach([...owed(), ...(kind === "close" ? closed : [])]);
    assert.deepEqual(lost, [], `lost with seed ${seed}, after ${story.join(", ")}`);
  }
  return owed();
}
