// The touch controls: a stick that appears under the left thumb, dragging to turn, and buttons.

import { byId, placeIn } from "../ui/dom.js";
import { buildDeck } from "./deck.js";
import { unaccented } from "./keyboard.js";

/** @import { Control } from "../settings/bindings.js" */
/** @import { Controls } from "./controls.js" */

/** Pixels from the stick's middle to full tilt. */
const REACH = 44;
const DEAD_ZONE = 6;
/** A thumb has less room than a mouse. */
const DRAG_GAIN = 2.4;
/** A finger that lifts within this many pixels of where it landed has tapped. */
const TAP_SLOP = 12;
/** The characters in the name of one of DOOM's saves. */
const NAME_LENGTH = 23;

/** @typedef {ReturnType<typeof buildDeck>} Deck */
/** @typedef {{move?: (event: PointerEvent) => void, end?: (tapped: boolean) => void}} Finger */

/**
 * Follows each finger that lands on `element` until it lifts.
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => Finger} begin
 */
function track(element, begin) {
  /** @type {Map<number, Finger & {down: PointerEvent}>} */
  const fingers = new Map();
  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse" && !element.matches("button")) return;
    // Also keeps the browser from following a touch with mouse events.
    event.preventDefault();
    if (event.isTrusted) element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, { ...begin(event), down: event });
  });
  element.addEventListener("pointermove", (event) => fingers.get(event.pointerId)?.move?.(event));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "lostpointercapture"])) {
    // On the document, which is told even when a menu has since hidden the element.
    document.addEventListener(type, ({ pointerId, clientX, clientY }) => {
      const finger = fingers.get(pointerId);
      if (!finger) return;
      fingers.delete(pointerId);
      const moved = Math.hypot(clientX - finger.down.clientX, clientY - finger.down.clientY);
      finger.end?.(type === "pointerup" && moved <= TAP_SLOP);
    });
  }
  // What the touch did may have put a field or another button under the finger, which must not get a click.
  element.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** @param {Controls} controls */
export function listenToTouch(controls) {
  const show = () => document.body.classList.add("touch");
  if (matchMedia("(pointer: coarse)").matches) show();
  // A laptop's touch screen counts once the picture itself is touched.
  byId("glass").addEventListener("pointerup", ({ pointerType }) => pointerType === "touch" && show());

  const deck = buildDeck();
  listenToSurfaces(controls, deck);
  listenToStick(controls, deck);
  listenToButtons(controls, deck);
  listenToNaming(controls, deck);
}

/**
 * @param {Controls} controls
 * @param {PointerEvent} down
 * @returns {Finger}
 */
function dragToTurn(controls, { clientX }) {
  return {
    move(event) {
      controls.turn((event.clientX - clientX) * DRAG_GAIN);
      clientX = event.clientX;
    },
  };
}

/**
 * A drag on the picture or beside it turns. In a menu, a tap on the picture chooses what is under it, and at the
 * tally it goes on.
 * @param {Controls} controls
 * @param {Deck} deck
 */
function listenToSurfaces(controls, { look }) {
  for (const surface of [byId("glass"), look]) {
    track(surface, (down) => {
      const { title, menu, ended } = controls.game.view();
      controls.game.wake();
      if (ended && !menu) return { end: (tapped) => tapped && controls.tap("use") };
      if (!title && !menu) return dragToTurn(controls, down);
      return { end: (tapped) => tapped && controls.click(...placeIn(byId("glass"), down)) };
    });
  }
}

/**
 * The finger that has been down longest has the stick. Others do nothing until it lifts.
 * @param {Controls} controls
 * @param {Deck} deck
 */
function listenToStick(controls, { walk, ring, knob }) {
  /** @type {Set<{from: PointerEvent, to: PointerEvent}>} */
  const fingers = new Set();
  const follow = () => {
    const [finger] = fingers;
    ring.style.translate = knob.style.translate = "";
    if (!finger) return controls.tilt(0, 0);
    const { from, to } = finger;
    const home = ring.getBoundingClientRect();
    const [dx, dy] = [from.clientX - home.x - home.width / 2, from.clientY - home.y - home.height / 2];
    const [x, y] = [to.clientX - from.clientX, to.clientY - from.clientY];
    const distance = Math.hypot(x, y);
    const scale = distance < DEAD_ZONE ? 0 : 1 / Math.max(REACH, distance);
    ring.style.translate = `${dx}px ${dy}px`;
    knob.style.translate = `${x * scale * REACH}px ${y * scale * REACH}px`;
    controls.tilt(x * scale, -y * scale);
  };
  track(walk, (down) => {
    const finger = { from: down, to: down };
    controls.game.wake();
    fingers.add(finger);
    follow();
    return {
      move(event) {
        finger.to = event;
        follow();
      },
      end() {
        fingers.delete(finger);
        follow();
      },
    };
  });
}

/**
 * @param {Controls} controls
 * @param {Deck} deck
 */
function listenToButtons(controls, { keys }) {
  for (const key of keys) {
    const control = /** @type {Control} */ (key.dataset.control);
    track(key, (down) => {
      const source = `Touch${down.pointerId}`;
      // A phone raises its keyboard only for a finger that lifts.
      const atLift = control === "chat";
      if (!atLift) controls.press(source, control);
      key.classList.add("pressed");
      return {
        // The thumb that fires can go on aiming.
        ...(control === "fire" && dragToTurn(controls, down)),
        end(tapped) {
          if (atLift && tapped) controls.tap(control);
          controls.release(source);
          key.classList.remove("pressed");
        },
      };
    });
  }
}

/**
 * A field for the name that the game's menu is asking for, which a phone has no keys to type.
 * @param {Controls} controls
 * @param {Deck} deck
 */
function listenToNaming(controls, { naming, name, cancel }) {
  const plain = () => unaccented(name.value).trim();
  const leave = () => {
    naming.reset();
    name.setCustomValidity("");
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };
  name.maxLength = NAME_LENGTH;
  name.oninput = () => {
    const [odd] = /[^ -~]/u.exec(plain()) ?? [];
    name.setCustomValidity(odd ? `The game's font has no “${odd}”. Use Latin letters and digits.` : "");
  };
  cancel.onclick = () => {
    leave();
    controls.tap("menu");
  };
  naming.onsubmit = (event) => {
    event.preventDefault();
    const text = plain();
    leave();
    if (text) {
      for (let erased = 0; erased < NAME_LENGTH; erased++) controls.tap("erase");
      controls.game.send({ text });
    }
    controls.tap("confirm");
  };
}
