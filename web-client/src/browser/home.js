// Where the deployment is. It may lie under any path, so no address starts at the host's root.

/** This file is at `app/HASH/src/browser/` in it, which a worker can tell as well as the page. */
const HOME = new URL("../../../../", import.meta.url);

/**
 * @param {string} route as `/v1/info` writes them, such as "/v1/step"
 * @param {string | null} [deployment] another one's address, or "/" for this one
 */
export function addressOf(route, deployment) {
  return deployment && deployment !== "/" ? deployment + route : new URL(`.${route}`, HOME).href;
}

/**
 * The page as it was opened, with or without `index.html`: a host may know only one of the two.
 * @param {string} query
 */
export const pageAddress = (query) => location.href.replace(/[?#].*/, "") + query;
