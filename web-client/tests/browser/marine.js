// Plays in a room, where the clock cannot be stopped.

import { status, tics, until } from "./harness.js";

export const seated = (game) =>
  Number.isInteger(game.driver?.seat) && game.driver.state === "up" && game.players?.[game.driver.seat];
export const own = (game) => game.players[game.driver.seat];

/** A page rests after a minute without input, which a slow machine can take. */
export const wake = (page) => page.keyboard.press("ShiftLeft");

/** Turns towards the victim, closes in and shoots until they are dead. `informer` is a page that knows of them. */
export async function hunt(page, victim, informer = page) {
  for (;;) {
    const game = await status(page);
    if (informer !== page) await wake(informer);
    const [me, them] = [own(game), (informer === page ? game : await status(informer)).players[victim]];
    if (them.dead) return;
    const turns = Math.atan2(them.y - me.y, them.x - me.x) / (2 * Math.PI) - me.angle / 2 ** 32;
    const degrees = (turns - Math.round(turns)) * 360;
    const far = Math.hypot(them.x - me.x, them.y - me.y) / 65536 > 150;
    const aimed = Math.abs(degrees) < (far ? 10 : 5);
    const key = !aimed ? (degrees > 0 ? "ArrowLeft" : "ArrowRight") : far ? "KeyW" : "KeyF";
    await page.keyboard.press(key, { delay: aimed ? 100 : Math.abs(degrees) * 4 });
    await tics(page, 3);
  }
}

/** A guest with no name is asked for one, and the field has the keys until it is put away. */
export async function stayNameless(page) {
  await page.locator("#ask-name input:focus").press("Escape");
}

/** Leaves by the panel's button, and says yes if that would lose something. */
export async function leave(page) {
  await page.locator("#room >> text=Leave the room").dispatchEvent("click");
  const yes = page.locator("dialog .primary");
  if (await yes.count()) await yes.click();
  await until(page, (game) => !game.driver?.members);
}
