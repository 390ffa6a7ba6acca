// The deployer's --cors, for the routes that the function does not answer.

import deployment from "./deployment.js";
import { problem, respond } from "./engine.js";

/**
 * The deployer's word for the request's origin, if they named it.
 * @param {Request} request
 * @returns {string | undefined}
 */
function reader({ headers }) {
  const origin = headers.get("origin")?.toLowerCase();
  return deployment.cors.find((it) => it === "*" || it === origin);
}

/**
 * A browser lets any page open a socket, or post plain text, to anywhere. So the rule is kept here.
 * @param {Request} request
 */
export function refuseOrigin(request) {
  const origin = request.headers.get("origin")?.toLowerCase();
  if (origin === undefined || origin.split("://")[1] === new URL(request.url).host || reader(request)) return null;
  const detail = "pages of this origin may not call this deployment; its --cors flag names those that may";
  return respond(problem(403, "Forbidden", detail));
}

/**
 * The headers that let the request's page read an answer, if it may.
 * @param {Request} request
 * @returns {[string, string][]}
 */
export function sharing(request) {
  const origin = reader(request);
  if (!origin) return [];
  return Object.entries({
    "access-control-allow-origin": origin,
    "access-control-allow-headers": "content-type",
    "access-control-expose-headers": "retry-after",
  });
}
