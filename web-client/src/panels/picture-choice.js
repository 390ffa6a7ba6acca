// The choice between a picture that suits the window and the link, a fixed size, and the classic one.

import { rowsOf } from "../picture/sizes.js";
import { button, byId, el } from "../ui/dom.js";

/** @import { GamePage } from "../page/page.js" */

const ABOUT = {
  classic: "320 by 200 at 4:3, 35 times a second, as in 1993.",
  page: "It fills the window, as sharp as this device keeps up with, at the display's rate.",
  edge: "On a slow link the view gets softer before it gets slower. What must be read stays exact.",
  fixed: "It keeps this size, whatever that does to the frame rate.",
};

/** @param {GamePage} page */
export function pictureChoice(page) {
  const { settings, framing } = page;
  if (!framing) return;
  const best = Object.assign(button("Best", () => settings.update({ classic: false })), { id: "picture-best" });
  const classic = Object.assign(button("Classic", () => settings.update({ classic: true })), { id: "picture-classic" });
  const size = el("select", { id: "picture-size", onchange: () => settings.update({ rows: Number(size.value) }) });
  const sizeField = el("label", { className: "field" }, "Size", size);
  const about = el("p", { className: "hint" });
  byId("engine").before(
    el("div", { id: "picture" }, el("h3", {}, "Picture"), el("div", { className: "switch" }, best, classic), sizeField, about),
  );

  const describe = () => {
    const { classic: isClassic, rows } = settings.values;
    [best.ariaPressed, classic.ariaPressed] = [String(!isClassic), String(isClassic)];
    sizeField.hidden = isClassic;
    const { sizes } = framing;
    const fixed = rows && (sizes.findLast((each) => rowsOf(each) <= rows) ?? sizes[0]);
    const options = sizes.map((each) =>
      el("option", { value: String(rowsOf(each)), selected: each === fixed }, `${each.width} by ${each.height}`),
    );
    size.replaceChildren(el("option", { value: "0" }, "Automatic"), ...options.reverse());
    about.textContent = ABOUT[isClassic ? "classic" : rows ? "fixed" : page.stepper.local ? "page" : "edge"];
  };
  settings.watch(describe);
  // After the framing's own, which was there first.
  new ResizeObserver(describe).observe(byId("stage"));
  page.onstepper = () => {
    framing.redraw();
    describe();
  };
}
