// The Worker of a deployment that runs its own rooms.

import { handle } from "./engine.js";
import { routeRooms } from "./rooms.js";

export { Lobby, Room } from "./rooms.js";

export default {
  fetch(request, env) {
    const forRooms = /^\/v1\/rooms(\/|$)/.test(new URL(request.url).pathname);
    return forRooms ? routeRooms(request, env) : handle(request);
  },
};
