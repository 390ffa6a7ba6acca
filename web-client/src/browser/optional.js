// A browser may lack an API, and a frame's policy or sandbox may make one throw.

/**
 * Uses an API that the game can do without. Undefined if the browser refuses.
 * @template T
 * @param {() => T} use
 */
export function ifAllowed(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
