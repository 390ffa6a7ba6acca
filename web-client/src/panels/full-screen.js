import { byId } from "../ui/dom.js";
import { reason, toast } from "../ui/messages.js";

/** @typedef {{keyboard?: {lock?: (codes: string[]) => Promise<void>, unlock?: () => void}}} Locking */

export function listenToFullScreen() {
  for (const toggle of document.querySelectorAll("button.full-screen")) {
    toggle.toggleAttribute("hidden", !document.fullscreenEnabled);
    toggle.addEventListener("click", () => {
      const change = document.fullscreenElement
        ? document.exitFullscreen()
        : byId("stage").requestFullscreen();
      change.catch((error) => toast(`Full screen was refused: ${reason(error)}.`));
    });
  }

  // With the lock, a press of Escape is the game's menu, and only holding it leaves full screen.
  const { keyboard } = /** @type {Locking} */ (navigator);
  document.addEventListener("fullscreenchange", () => {
    if (document.fullscreenElement) keyboard?.lock?.(["Escape"]).catch(() => {});
    else keyboard?.unlock?.();
  });
}
