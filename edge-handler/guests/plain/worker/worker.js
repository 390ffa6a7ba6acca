// The Worker of a deployment that runs no rooms of its own.

import { DurableObject } from "cloudflare:workers";
import { routeFunction } from "./steps.js";

export { Steps } from "./steps.js";

// Cloudflare refuses a Worker that drops a class which it once had, so the rooms' two are always there.
export class Lobby extends DurableObject {}

export class Room extends DurableObject {
  /** A room from before they were left out has come to its end. */
  alarm() {
    return this.ctx.storage.deleteAll();
  }
}

export default { fetch: routeFunction };
