import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_PREFERENCES } from "../../src/api/model.js";
import { retryAfter } from "../../src/api/stepper.js";
import { PreferenceStore } from "../../src/settings/preferences.js";
import { MOST_KEPT } from "../../src/solo/archive.js";
import { fileText, menuName, readLink, readSave, writeLink, writeSave } from "../../src/solo/formats.js";
import { Saves } from "../../src/solo/saves.js";
import { demoFile, Tape } from "../../src/solo/tape.js";
import { askedGame } from "../../src/start/asked-game.js";
import { seeded } from "./simulation.js";
import { storage } from "./storage.js";

const GAME = { title: "Test", identity: "00ff" };
const state = Uint8Array.from({ length: 256 }, (_, at) => at);
const save = (name) => ({ name, map: "E1M1", time: 1e12, state, tape: null, picture: null });

const names = (saves, entries) => entries.map(({ text }) => saves.open(text).save.name);

test("a save file survives what editors and mail do to it", () => {
  const text = JSON.stringify({ ...JSON.parse(writeSave(save("Café"), GAME)), later: 1 }, null, 2);
  const crlf = `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`;
  for (const bytes of [
    Buffer.from(text),
    Buffer.from(crlf),
    Buffer.from(crlf, "utf16le"),
    Buffer.from(crlf, "utf16le").swap16(),
  ]) {
    assert.deepEqual(readSave(fileText(bytes), GAME), save("Café"));
  }
});

test("a file that cannot be used is refused with its reason", () => {
  const good = writeSave(save("a"), GAME);
  const changed = (changes) => JSON.stringify({ ...JSON.parse(good), ...changes });
  for (const [text, reason] of [
    ["", /not an edgedoom save/],
    ["null", /not an edgedoom save/],
    [good.slice(0, -9), /cut short/],
    [changed({ version: 2 }), /newer/],
    [changed({ state: "*" }), /damaged/],
    [changed({ game: null }), /damaged/],
    [changed({ game: { title: "Other", identity: "11" } }), /other game data \(Other\)/],
  ])
    assert.throws(() => readSave(text, GAME), reason);
  assert.equal(readSave(changed({ picture: "https://example.com/a.jpg" }), GAME).picture, null);
});

test("a link keeps the state and drops the page's own parameters", () => {
  const link = writeLink("http://example.com/?map=E1M2#old", state);
  assert.match(link, /^http:\/\/example\.com\/#state=[\w-]+$/);
  for (const pasted of [link, `${link}).`, `${link}&later=1`])
    assert.deepEqual(readLink(pasted).start, state);
  assert.equal(readLink("http://example.com/#room=a"), null);
  for (const bad of ["", "A", "a*b"])
    assert.throws(() => readLink(`http://example.com/#state=${bad}`), /damaged/);
});

test("full storage keeps the slot's old save, and the new one while the page lasts", () => {
  const browser = storage(writeSave(save("old"), GAME).length + 5);
  const saves = new Saves(GAME, browser, storage());
  assert.equal(saves.put(0, save("old")), true);
  assert.equal(saves.put(0, save("a much longer name")), false);
  assert.equal(saves.keepGame({}, save("now")), false);
  assert.deepEqual(saves.get(0), { save: save("a much longer name"), stored: false });
  assert.equal(saves.resumable().save.name, "now");
  assert.equal(new Saves(GAME, browser, storage()).get(0).save.name, "old");
});

test("each tab resumes its own game, and other game data has its own saves", () => {
  const browser = storage();
  const [one, two, fresh] = [1, 2, 3].map(() => new Saves(GAME, browser, storage()));
  one.keepGame({}, save("one"));
  two.keepGame({}, save("two"));
  assert.deepEqual(
    [one, two, fresh].map((tab) => tab.resumable().save.name),
    ["one", "two", "two"],
  );
  [one.lastSlot, two.lastSlot] = [2, 4];
  assert.deepEqual([one.lastSlot, two.lastSlot, fresh.lastSlot], [2, 4, 4]);
  assert.equal(new Saves({ ...GAME, identity: "11" }, browser, storage()).resumable(), null);
});

test("what earlier releases stored is all still there after a new game", () => {
  const [browser, tab] = [storage(), storage()];
  for (const key of ["resume", "earlier0", "earlier3", "slot2"]) browser.set(`00ff/${key}`, writeSave(save(key), GAME));
  for (const key of ["resume", "deleted1"]) tab.set(`00ff/${key}`, writeSave(save(`tab's ${key}`), GAME));
  assert.equal(new Saves(GAME, browser, storage()).resumable().save.name, "resume");
  const saves = new Saves(GAME, browser, tab);
  assert.equal(saves.resumable().save.name, "tab's resume");
  saves.keepGame({}, save("new"));
  assert.deepEqual(names(saves, saves.earlier()), ["tab's resume", "resume", "earlier0", "earlier3"]);
  assert.deepEqual([names(saves, saves.replaced()), saves.get(2).save.name], [["tab's deleted1"], "slot2"]);
});

test("quick saves and quick loads push out only each other", () => {
  const saves = new Saves(GAME, storage(), storage());
  saves.put(0, save("precious"));
  saves.put(0, save("mistake"));
  saves.keepGame({}, save("own"));
  for (let turn = 0; turn < 30; turn++) {
    saves.put(1, save(`quick ${turn}`));
    saves.keepGame({ loaded: true }, save(`try ${turn}`));
  }
  const last = (word) => Array.from({ length: MOST_KEPT }, (_, back) => `${word} ${28 - back}`);
  assert.deepEqual(names(saves, saves.replaced()), [...last("quick"), "precious"]);
  assert.deepEqual(names(saves, saves.earlier()), [...last("try"), "own"]);
});

test("old copies of a long recording make room for a save, and say so", () => {
  const long = (name) => ({ ...save(name), tape: Tape.fromBytes(new Uint8Array(150_000)) });
  const saves = new Saves(GAME, storage(900_000), storage());
  let told = 0;
  saves.watchShedding(() => told++);
  for (const name of ["small", "smaller"]) saves.put(0, save(name));
  for (let turn = 0; turn < 6; turn++) assert.equal(saves.put(1, long(`long ${turn}`)), true);
  assert.deepEqual([names(saves, saves.replaced()), told], [["long 4", "long 3", "long 2", "small"], 2]);
});

test("the menu has a name for every save", () => {
  const time = new Date(2026, 11, 31, 7, 5).getTime();
  assert.deepEqual(
    [["Café’s", time], ["ボス戦", time], ["Босс", NaN]].map(([name, time]) => menuName({ name, map: "E1M8", time })),
    ["Cafe's", "E1M8 12-31 07:05", "E1M8"],
  );
});

test("preferences are shared by tabs, survive full storage, and ignore bad values", () => {
  const browser = storage();
  const [one, two] = [1, 2].map(() => new PreferenceStore(browser, "00ff"));
  one.change({ gamma: 2, quick_save: 3 });
  two.change({ messages: false });
  for (const [name, text] of Object.entries({ view_size: "12", sound_volume: "{", low_detail: "1" })) {
    browser.set(`preferences/${name}`, text);
  }
  assert.deepEqual(one.get(), { ...DEFAULT_PREFERENCES, gamma: 2, quick_save: 3, messages: false });
  assert.equal(new PreferenceStore(browser, "11").get().quick_save, null);

  const cramped = new PreferenceStore(storage(0), "00ff");
  cramped.change({ gamma: 1 });
  assert.equal(cramped.get().gamma, 1);
});

test("a deletion is undone with no room to note it, and of a save that cannot be read", () => {
  const browser = storage();
  const saves = new Saves(GAME, browser, storage(0));
  saves.put(0, save("kept"));
  browser.set("00ff/slot1", "{");
  for (const slot of [0, 1]) saves.delete(slot);
  assert.deepEqual(saves.all().filter(Boolean), []);
  for (const entry of saves.replaced()) saves.putBack(entry);
  assert.deepEqual([saves.get(0).save, browser.get("00ff/slot1")], [save("kept"), "{"]);
});

test("tapes that branch from one another keep their own commands", () => {
  const random = seeded(1);
  const tapes = [{ tape: new Tape(), bytes: [] }];
  for (let turn = 0; turn < 250; turn++) {
    const { tape, bytes } = tapes.at(random() < 0.7 ? -1 : random() * tapes.length);
    tapes.push({ tape: tape.append([[-1, 2, turn << 8, 3]]), bytes: [...bytes, 255, 2, turn, 3] });
  }
  for (const { tape, bytes } of tapes) assert.deepEqual([...tape.bytes], bytes);
});

test("a demo's header holds the rules, and a run with moves missing has no demo", () => {
  const recording = { game: { map: "MAP12", skill: 5, fast: true }, tics: 1, spoiled: null };
  const tape = new Tape().append([[25, 0, -256, 1]]);
  assert.deepEqual(
    [...demoFile(recording, tape)],
    [109, 4, 1, 12, 0, 0, 1, 0, 0, 1, 0, 0, 0, 25, 0, 255, 1, 128],
  );
  assert.throws(() => demoFile(recording, null), /missing/);
  assert.throws(() => demoFile({ ...recording, tics: 2 }, tape), /missing/);
  assert.throws(() => demoFile(null, tape), /recording/);
});

test("the address is read as people type it", () => {
  const ask = (query) => askedGame(new URLSearchParams(query), ["E1M1", "E1M2"]);
  assert.deepEqual(ask("map=e1m2&skill=4&record&fast=0"), {
    game: { map: "E1M2", skill: 4, record: true, fast: false },
    complaints: [],
    start: null,
  });
  assert.deepEqual(ask("map=E1M1&at=-64,128,90").start, { x: -64, y: 128, angle: 90 });
  for (const query of ["at=1,2", "map=E1M1&at=1", "map=E1M1&at=1.5,2", "map=E1M1&at=40000,0"]) {
    assert.match(ask(query).complaints[0], /A place needs a map, and whole numbers/);
  }
  const { game, complaints } = ask("map=MAP01&skill=9&seed=-1");
  assert.deepEqual([game, complaints.length], [{}, 3]);
});

test("Retry-After is seconds or a date", () => {
  const Date = "Mon, 01 Jan 2024 00:00:00 GMT";
  const waits = ["2", "Mon, 01 Jan 2024 00:00:07 GMT", "soon"].map((value) =>
    retryAfter(new Headers({ "Retry-After": value, Date })),
  );
  assert.deepEqual(waits, [2000, 7000, 0]);
});
