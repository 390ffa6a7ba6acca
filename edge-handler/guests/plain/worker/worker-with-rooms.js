// The Worker of a deployment that runs its own rooms.

import { routeRooms } from "./rooms.js";
import { routeFunction, routeOf } from "./steps.js";

export { Lobby, Room } from "./rooms.js";
export { Steps } from "./steps.js";

export default {
  /**
   * @param {Request} request
   * @param {object} env
   */
  fetch(request, env) {
    const path = routeOf(request);
    return /^\/v1\/rooms(\/|$)/.test(path) ? routeRooms(request, path, env) : routeFunction(request, env);
  },
};
