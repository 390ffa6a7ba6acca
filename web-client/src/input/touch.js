// The touch controls: a stick that appears under the left thumb, dragging to turn, and buttons.

import { byId } from "../ui/dom.js";

/** @import { Control } from "./bindings.js" */
/** @import { Controls } from "./controls.js" */

/** Pixels from the stick's middle to full tilt. */
const REACH = 44;
const DEAD_ZONE = 6;
/** A thumb has less room than a mouse. */
const DRAG_GAIN = 2.4;

/**
 * Follows each finger that lands on `element` until it lifts.
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => {move?: (event: PointerEvent) => void, end?: () => void}} begin
 */
function track(element, begin) {
  /** @type {Map<number, ReturnType<typeof begin>>} */
  const fingers = new Map();
  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse" && !element.matches("button")) return;
    // Also keeps the browser from following a touch with mouse events.
    event.preventDefault();
    if (event.isTrusted) element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, begin(event));
  });
  element.addEventListener("pointermove", (event) => fingers.get(event.pointerId)?.move?.(event));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "lostpointercapture"])) {
    // On the document, which is told even when a menu has since hidden the element.
    document.addEventListener(type, ({ pointerId }) => {
      fingers.get(pointerId)?.end?.();
      fingers.delete(pointerId);
    });
  }
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** @param {Controls} controls */
export function listenToTouch(controls) {
  const show = () => document.body.classList.add("touch");
  if (matchMedia("(pointer: coarse)").matches) show();
  // A laptop's touch screen counts once the picture itself is touched.
  byId("glass").addEventListener("pointerup", ({ pointerType }) => pointerType === "touch" && show());

  /** @param {PointerEvent} down */
  const dragToTurn = ({ clientX }) => ({
    move(/** @type {PointerEvent} */ event) {
      controls.turn((event.clientX - clientX) * DRAG_GAIN);
      clientX = event.clientX;
    },
  });

  for (const surface of [byId("glass"), byId("look")]) {
    track(surface, (down) => {
      const { title, menu } = controls.game.view();
      controls.game.wake();
      if (title && !menu) controls.tap("menu");
      return dragToTurn(down);
    });
  }

  const ring = byId("stick");
  const knob = byId("knob");
  track(byId("walk"), ({ clientX, clientY }) => {
    controls.game.wake();
    const home = ring.getBoundingClientRect();
    const [dx, dy] = [clientX - home.x - home.width / 2, clientY - home.y - home.height / 2];
    ring.style.translate = `${dx}px ${dy}px`;
    return {
      move(event) {
        const [x, y] = [event.clientX - clientX, event.clientY - clientY];
        const distance = Math.hypot(x, y);
        const scale = distance < DEAD_ZONE ? 0 : 1 / Math.max(REACH, distance);
        knob.style.translate = `${x * scale * REACH}px ${y * scale * REACH}px`;
        controls.tilt(x * scale, -y * scale);
      },
      end() {
        ring.style.translate = knob.style.translate = "";
        controls.tilt(0, 0);
      },
    };
  });

  for (const button of byId("deck").querySelectorAll("button")) {
    const control = /** @type {Control} */ (button.dataset.control);
    track(button, (down) => {
      const source = `Touch${down.pointerId}`;
      controls.press(source, control);
      button.classList.add("pressed");
      return {
        // The thumb that fires can go on aiming.
        ...(control === "fire" && dragToTurn(down)),
        end() {
          controls.release(source);
          button.classList.remove("pressed");
        },
      };
    });
  }
}
