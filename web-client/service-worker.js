// Answers for the server when it cannot, from the copy that src/engine/offline.js keeps. It is the same for every release.

/** A network that is this slow to answer is taken for none. */
const PATIENCE_MS = 3000;
const HOME = new URL("./", location.href).href;

// No page depends on which release of this file serves it.
addEventListener("install", () => globalThis.skipWaiting());

addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (request.method !== "GET") return;
  if (address.startsWith(`${HOME}app/`)) {
    event.respondWith(caches.match(address).then((kept) => kept ?? fetch(request)));
  } else if (address === HOME || address === `${HOME}v1/info`) event.respondWith(freshest(request, address));
});

/**
 * The server comes first, so a new deployment is seen at once.
 * @param {Request} request
 * @param {string} address
 */
async function freshest(request, address) {
  const fresh = fetch(request);
  const answer = await Promise.race([
    fresh.catch(() => null),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)),
  ]);
  return answer && answer.status < 500 ? answer : ((await caches.match(address)) ?? fresh);
}
