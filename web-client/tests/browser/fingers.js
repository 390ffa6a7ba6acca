// Touches for the browser tests, and the geometry of what can be touched.

/** A phone of this size, as "320x568". */
export function phone(size) {
  const [width, height] = size.split("x").map(Number);
  return { viewport: { width, height }, hasTouch: true, isMobile: true };
}

/** Several fingers, each known by a number. */
export async function fingers(page) {
  const session = await page.context().newCDPSession(page);
  const down = new Map();
  const send = async (type, touchPoints) => {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    // Moves are delivered with the next animation frame.
    await page.evaluate(() =>
      new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)),
    );
  };
  return {
    /** Lands a finger, or moves it. */
    put(id, x, y) {
      const type = down.has(id) ? "touchMove" : "touchStart";
      return send(type, [...down.set(id, { id, x, y }).values()]);
    },
    lift(id) {
      const point = down.get(id);
      down.delete(id);
      return send("touchEnd", [point]);
    },
  };
}

export async function middle(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Taps a point of the game's picture of 320 by 200. */
export async function tapPicture(page, across, down) {
  const { x, y, width, height } = await page.locator("#screen").boundingBox();
  await page.touchscreen.tap(x + (across / 320) * width, y + (down / 200) * height);
}

/**
 * In words, each thing in sight that is under 44 pixels, cut off by the window's side, or on another or the status bar.
 * In a panel, which scrolls, the window's top and bottom do not count.
 */
export function layoutFaults(page) {
  return page.evaluate(() => {
    const inPanel = document.body.classList.contains("sheet");
    const targets = [...document.querySelectorAll("button, select, input, summary, a, #walk, #stick, .toast")]
      .filter((one) => one.checkVisibility() && !(document.fullscreenElement?.contains(one) === false))
      .filter((one) => !inPanel || one.closest("aside"))
      .map((one) => (one.type === "checkbox" ? one.closest("label") : one));
    const name = (one) => one.id || one.ariaLabel || one.textContent || one.name;
    const faults = [];
    // The status bar is the lowest 32 of the picture's 200 rows, and 4:3 wide.
    const picture = document.getElementById("screen").getBoundingClientRect();
    const half = Math.min(picture.width / 2, (picture.height * 2) / 3);
    const [middle, barTop] = [picture.x + picture.width / 2, picture.bottom - 0.16 * picture.height];
    const playing = document.body.matches(".in-level:not(.sheet)");
    const coversBar = ({ left, right, top, bottom }) =>
      right > middle - half + 0.5 && left < middle + half - 0.5 && bottom > barTop + 0.5 && top < picture.bottom - 0.5;
    targets.forEach((one, at) => {
      const a = one.getBoundingClientRect();
      if (playing && one.id !== "walk" && coversBar(a)) faults.push(`${name(one)} lies on the status bar`);
      const scrolls = one.closest(".panels");
      if (Math.min(a.width, a.height) < 43.9) faults.push(`${name(one)} is ${a.width} by ${a.height}`);
      const tooTall = !scrolls && (a.top < 0 || a.bottom > innerHeight + 0.1);
      if (a.left < 0 || a.right > innerWidth + 0.1 || tooTall) faults.push(`${name(one)} is cut off`);
      for (const other of targets.slice(at + 1)) {
        if (one.contains(other) || other.closest(".panels") !== scrolls) continue;
        const b = other.getBoundingClientRect();
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 0.5 && down > 0.5) faults.push(`${name(one)} lies on ${name(other)}`);
      }
    });
    return faults;
  });
}
