import { controlFor } from "./bindings.js";

/** @import { Preferences } from "../settings.js" */
/** @import { Controls } from "./controls.js" */

/** A touchpad sends a stream of small scrolls for one gesture. */
const WHEEL_GAP_MS = 120;

/**
 * Returns a function that gives the pointer back.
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

  surface.addEventListener("mousedown", (event) => {
    controls.game.wake();
    const { title, menu } = controls.game.view();
    if (title && !menu && !locked()) controls.tap("menu");
    if (!locked() && "requestPointerLock" in surface) {
      // Refusals also arrive as `pointerlockerror`.
      Promise.resolve(surface.requestPointerLock()).catch(() => {});
    }
    // The click that takes the pointer fires no shot.
    const control = controlFor(preferences.bindings, `Mouse${event.button}`);
    if (control && (locked() || !lockable)) controls.press(`Mouse${event.button}`, control);
  });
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

  addEventListener("keydown", ({ code, timeStamp }) => code === "Escape" && (lastEscape = timeStamp));
  document.addEventListener("pointerlockerror", () => (lockable = false));
  document.addEventListener("pointerlockchange", ({ timeStamp }) => {
    document.body.classList.toggle("captured", locked());
    lockable = true;
    if (locked()) return;
    // Most browsers keep to themselves the Escape that ends a lock. It still means the menu.
    const { menu, title, paused } = controls.game.view();
    const swallowed = timeStamp > lastEscape + 250 && !giving && document.hasFocus();
    const chatting = document.activeElement?.matches("input, textarea");
    giving = false;
    controls.releaseAll();
    if (swallowed && !chatting && !menu && !title && !paused) controls.tap("menu");
  });

  return () => {
    giving = locked();
    if (giving) document.exitPointerLock();
  };
}
