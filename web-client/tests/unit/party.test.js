// Whole games in a room. EDGEDOOM_PARTY_MINUTES and EDGEDOOM_PARTY_SEED set the long one's length and luck.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { TIC_MS } from "../../src/api/model.js";
import { loadModules, Party, Player } from "./party.js";
import { seeded } from "./simulation.js";

const MINUTES = Number(process.env.EDGEDOOM_PARTY_MINUTES ?? 1);
const SEED = Number(process.env.EDGEDOOM_PARTY_SEED ?? 1);
const NAMES = ["Ann", "Bob", "Cy", "Di"];
const MOVES = [
  "forward",
  "forward",
  "back",
  "turn_left",
  "turn_right",
  "strafe_left",
  "strafe_right",
  "run",
  "strafe",
  "fire",
  "use",
];
/** These work only the player's own seat, which must never show in the checksum. */
const OTHERS = [
  "next_weapon",
  "weapon1",
  "automap",
  "zoom_out",
  "gamma",
  "pause",
  "quick_save",
  "menu",
  "menu",
];

let modules;
before(async () => (modules = await loadModules()));

/** One tic of a restless player. */
function fidget(random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const tap = (action) => [{ down: action }, { up: action }];
  return [
    { mouse: [Math.floor(random() * 81) - 40, 0] },
    ...(random() < 0.25 ? [{ down: pick(MOVES) }] : []),
    ...(random() < 0.3 ? [{ up: pick(MOVES) }] : []),
    ...(random() < 0.02 ? [{ stick: [pick([0, 0, -100, 37]), pick([0, 0, 100, -63])] }] : []),
    ...(random() < 0.02 ? [...tap(pick(OTHERS)), { text: pick(["iddqd", "f", "g"]) }] : []),
  ];
}

function seat(party, networks) {
  return networks.map((network, index) => {
    const player = new Player(party, NAMES[index], network);
    const random = seeded(SEED * 10 + index);
    const act = () => {
      // Nobody stays in a menu for long.
      const leaveMenu = player.client.shown?.interface.menu && random() < 0.05;
      player.input(...(leaveMenu ? [{ down: "menu" }, { up: "menu" }] : fidget(random)));
      party.at(party.now + TIC_MS, act);
    };
    act();
    return player;
  });
}

/** Stops the room, lets everyone catch up, and checks them against the game that its tics give. */
function assertOneWorld(party, players) {
  party.frozen = true;
  party.run(6000);
  const truth = party.truth();
  for (const { client, name } of players) {
    assert.deepEqual([name, client.world.tic, client.world.hash], [name, truth.tic, truth.worldHash]);
  }
  return truth;
}

const badNetworks = [
  { roundTrip: [50, 90], local: true },
  { roundTrip: [50, 300], local: false, loss: 0.02, datagrams: { lost: 0.05, doubled: 0.05 } },
  { roundTrip: [220, 300], local: true, datagrams: { lost: 0.25, doubled: 0.1 } },
  { roundTrip: [120, 200], local: false, loss: 0.05 },
];

test(`four players end on one checksum after ${MINUTES} min of delay, stalls, disconnects and unruly datagrams`, (t) => {
  const party = new Party(modules, { map: "E1M1", mode: "altdeath", skill: 4, time_limit: 2 }, SEED);
  const players = seat(party, badNetworks);
  const faults = [
    (player) => (player.stalledUntil = party.now + party.between(300, 5000)),
    (player) => player.cut(),
    (player) => player.cut("quietly"),
    (player) => player.reload(),
  ];
  const end = MINUTES * 60_000;
  let count = 0;
  for (party.run(3000); party.now < end - 18_000; party.run(party.between(2000, 8000))) {
    faults[count++ % faults.length](players[Math.floor(party.random() * players.length)]);
  }
  party.run(end - party.now);

  const truth = assertOneWorld(party, players);
  assert.deepEqual(party.desyncs, []);
  assert.ok(truth.tic >= MINUTES * 60 * 35 - 7, `only ${truth.tic} tics`);
  assert.equal(party.beats.filter(({ leave }) => leave).length, 0, "somebody lost their seat");
  const sum = (name) => players.reduce((total, { counts }) => total + counts[name], 0);
  const fates = ["lost", "doubled", "overtaken"];
  assert.ok(
    sum("checksums") > (2 * truth.tic) / 70 && sum("connections") > 4 && fates.every((fate) => sum(fate) > 100),
    "too little was put to the test",
  );
  t.diagnostic(
    `${truth.tic} tics on ${truth.maps}, ${count} faults, ${sum("connections") - 4} reconnections, ` +
      `datagrams ${fates.map((fate) => `${sum(fate)} ${fate}`).join(", ")}, ` +
      `${sum("checksums")} checksums, all ending on ${truth.worldHash.toString(16)}`,
  );
});

test("a player who stalls for five seconds costs the others no tic", () => {
  const play = (stall) => {
    const party = new Party(modules, { map: "E1M1", nomonsters: true }, SEED);
    const players = seat(
      party,
      [50, 100, 200, 300].map((time) => ({ roundTrip: [time, time], local: true })),
    );
    party.run(3000);
    players[3].stalledUntil = party.now + stall;
    const shown = players.map(({ counts }) => counts.shown);
    party.run(5000);
    const frames = players.map(({ counts }, index) => counts.shown - shown[index]);
    party.run(2000);
    assertOneWorld(party, players);
    return { frames, commands: [0, 1, 2, 3].map((index) => party.beats.map(({ cmds }) => cmds[index])) };
  };
  const [smooth, stalled] = [play(0), play(5000)];
  assert.deepEqual(stalled.frames.slice(0, 3), [175, 175, 175]);
  assert.deepEqual(stalled.commands.slice(0, 3), smooth.commands.slice(0, 3));
  assert.notDeepEqual(stalled.commands[3], smooth.commands[3]);
});

test("a corrupted client is named, and recovers", () => {
  const party = new Party(modules, { map: "E1M1", nomonsters: true }, SEED);
  const players = seat(party, badNetworks);
  party.run(4000);
  const nudge = (tic) => ({ ...tic, cmds: tic.cmds.map((cmd) => cmd && cmd.with(2, cmd[2] ^ 8)) });
  players[2].tamper = (request) => ({ ...request, tics: request.tics.map(nudge) });
  party.run(200);
  players[2].tamper = (request) => request;
  party.run(8000);
  assert.deepEqual(
    party.desyncs.map(({ name }) => name),
    ["Cy"],
  );
  assert.ok(party.desyncs[0].time < 4200 + 2500);
  assertOneWorld(party, players);
});

test("strict lockstep at a low send rate, with a late spectator, also ends in one world", () => {
  const party = new Party(modules, { map: "E1M2", lockstep_ms: 1000, tics_per_message: 5 }, SEED);
  const players = seat(party, badNetworks);
  party.run(5000);
  const tics = party.beats.length;
  players[1].stalledUntil = party.now + 900;
  party.run(850);
  assert.ok(party.beats.length < tics + 25, "the room did not wait");
  const watcher = new Player(party, "Ed", { roundTrip: [50, 300], local: false, spectate: true });
  party.run(7000);
  assertOneWorld(party, [...players, watcher]);
  assert.deepEqual([party.desyncs, watcher.client.link.seat], [[], null]);
});

test("with the engine in the page, a key shows in the next tic at a round trip of 200 ms, and stays", () => {
  const party = new Party(modules, { map: "E1M1", nomonsters: true }, SEED);
  const player = new Player(party, "Ann", { roundTrip: [200, 200], local: true });
  party.run(2000);
  const angle = () => player.client.shown.players[0].angle;
  for (let press = 0; press < 20; press++) {
    const turned = (angle() + (320 << 16)) >>> 0;
    player.input({ down: "turn_left" }, { up: "turn_left" });
    party.run(TIC_MS + 2);
    player.onShow = () => assert.equal(angle(), turned);
    player.onShow();
    party.run(party.between(250, 300));
    player.onShow = () => {};
  }
});

test("each of another player's shots is heard once, though it is first guessed or learnt of late", () => {
  const party = new Party(modules, { map: "E1M1", nomonsters: true }, SEED);
  const [shooter, listener] = [true, false].map(
    (local) => new Player(party, "", { roundTrip: [150, 250], local }),
  );
  let heard = 0;
  listener.onShow = ({ sounds }) => (heard += sounds.filter(({ name }) => name === "pistol").length);
  party.run(3000);
  for (let shot = 0; shot < 8; shot++) {
    shooter.input({ down: "fire" }, { up: "fire" });
    party.run(party.between(900, 1200));
  }
  assert.deepEqual([heard, shooter.client.shown.players[shooter.client.view].ammo[0]], [8, 50 - 8]);
});

test("a hidden page steps nothing, stays in the room, and comes back to a seat", () => {
  const party = new Party(modules, { map: "E1M1", nomonsters: true }, SEED);
  const [stays, hides] = seat(party, badNetworks.slice(0, 2));
  party.run(2000);
  hides.setVisible(false);
  hides.tamper = () => assert.fail("a hidden page sent a step");
  party.run(61_000);
  assert.equal(hides.client.link.state, "up");
  hides.tamper = (request) => request;
  hides.setVisible(true);
  party.run(4000);
  assert.notEqual(hides.client.link.seat, null);
  assertOneWorld(party, [stays, hides]);
});
