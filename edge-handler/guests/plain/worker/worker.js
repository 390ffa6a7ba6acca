// The Worker of a deployment that runs no rooms of its own.

import { handle } from "./engine.js";

export default { fetch: handle };
