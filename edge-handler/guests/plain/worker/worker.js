// The Worker of a deployment that runs no rooms of its own.

import { routeFunction } from "./steps.js";

export { Steps } from "./steps.js";

export default { fetch: routeFunction };
