import { controlFor } from "../settings/bindings.js";
import { placeIn } from "../ui/dom.js";

/** @import { Preferences } from "../settings/settings.js" */
/** @import { Controls } from "./controls.js" */

/** A touchpad sends a stream of small scrolls for one gesture. */
const WHEEL_GAP_MS = 120;

/**
 * The game has the pointer while it is played, and never in a menu, where a click chooses what is under it.
 * @param {HTMLElement} surface
 * @param {Controls} controls
 * @param {Preferences} preferences
 */
export function listenToMouse(surface, controls, preferences) {
  const locked = () => document.pointerLockElement === surface;
  let lockable = "requestPointerLock" in surface;
  let giving = false;
  let lastWheel = -Infinity;
  let lastEscape = -Infinity;
  /** The player uses the mouse, so the pointer is taken again when the menu shuts. */
  let wanted = false;
  /** The last request for the pointer came with a click, so a refusal means that none will do. */
  let clicked = false;

  /** @param {boolean} byClick */
  const capture = async (byClick) => {
    clicked = byClick;
    if (locked() || !("requestPointerLock" in surface)) return;
    try {
      await surface.requestPointerLock({ unadjustedMovement: true });
    } catch (error) {
      // Not every system can turn off the mouse's acceleration.
      if (!(error instanceof DOMException && error.name === "NotSupportedError")) throw error;
      await surface.requestPointerLock();
    }
  };
  const free = () => {
    giving = locked();
    if (giving) document.exitPointerLock();
  };

  surface.addEventListener("mousedown", (event) => {
    const { title, menu } = controls.game.view();
    wanted = true;
    if (title || menu) {
      if (event.button === 0) controls.click(...placeIn(surface, event));
      return;
    }
    controls.game.wake();
    // The click that takes the pointer fires no shot.
    const control = controlFor(preferences.bindings, `Mouse${event.button}`);
    if (control && (locked() || !lockable)) controls.press(`Mouse${event.button}`, control);
    // Refusals also arrive as `pointerlockerror`.
    capture(true).catch(() => {});
  });
  addEventListener("pointerdown", ({ target }) => (wanted &&= target === surface));
  addEventListener("mouseup", (event) => {
    controls.release(`Mouse${event.button}`);
    // The side buttons would go back and forward in history.
    if (locked()) event.preventDefault();
  });
  surface.addEventListener("mousemove", (event) => locked() && controls.turn(event.movementX));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener(
    "wheel",
    (event) => {
      if (!locked() || !event.deltaY) return;
      event.preventDefault();
      const control = controlFor(preferences.bindings, event.deltaY < 0 ? "WheelUp" : "WheelDown");
      if (!control || event.timeStamp < lastWheel + WHEEL_GAP_MS) return;
      lastWheel = event.timeStamp;
      controls.tap(control);
    },
    { passive: false },
  );

  addEventListener("keydown", ({ code, timeStamp }) => {
    if (code !== "Escape") return;
    lastEscape = timeStamp;
    // Escape is the way out, so the one that shuts a menu must not take the pointer.
    wanted = false;
  });
  document.addEventListener("pointerlockerror", () => (lockable &&= !clicked));
  document.addEventListener("pointerlockchange", ({ timeStamp }) => {
    document.body.classList.toggle("captured", locked());
    lockable = true;
    if (locked()) return controls.game.view().menu && free();
    // Most browsers keep to themselves the Escape that ends a lock. It still means the menu.
    const { menu, title, paused } = controls.game.view();
    const swallowed = timeStamp > lastEscape + 250 && !giving && document.hasFocus();
    const chatting = document.activeElement?.matches("input, textarea");
    giving = false;
    controls.releaseAll();
    if (swallowed && !chatting && !menu && !title && !paused) controls.tap("menu");
  });

  return {
    /** Gives the pointer back until the next click on the picture. */
    release() {
      wanted = false;
      free();
    },
    /** @param {boolean} open */
    followMenu(open) {
      if (open) free();
      // A browser may refuse this, as no click asks for it. Then the next click does.
      else if (wanted && !controls.game.view().title) capture(false).catch(() => {});
    },
  };
}
