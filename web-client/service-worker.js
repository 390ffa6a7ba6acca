// Answers for the server when it cannot, from the copy that src/engine/offline.js keeps. It serves the copy of any release.

/** A network that is this slow to answer is taken for none. */
const PATIENCE_MS = 3000;
const HOME = new URL("./", location.href).href;
const [INDEX, INFO] = [`${HOME}index.html`, `${HOME}v1/info`];

// No page depends on which release of this file serves it.
addEventListener("install", () => globalThis.skipWaiting());
// The page that made the copy may lose its network too, with parts still to load.
addEventListener("activate", (event) => event.waitUntil(globalThis.clients.claim()));

addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (request.method !== "GET") return;
  if (address.startsWith(`${HOME}app/`)) {
    event.respondWith(caches.match(address).then((kept) => kept ?? fetch(request)));
  } else if (address === HOME) event.respondWith(freshest(fetchHome(request), HOME));
  else if (address === INDEX) event.respondWith(freshest(fetch(request), HOME));
  else if (address === INFO) event.respondWith(freshest(fetch(request), INFO));
});

/**
 * An installed page starts at the folder, which a host with no directory index refuses.
 * @param {Request} request
 */
async function fetchHome(request) {
  const answer = await fetch(request);
  return [403, 404].includes(answer.status) ? fetch(INDEX) : answer;
}

/**
 * The server comes first, so a new deployment is seen at once. One that fails, or is past its daily cap, does not.
 * @param {Promise<Response>} fresh
 * @param {string} address
 */
async function freshest(fresh, address) {
  const answer = await Promise.race([
    fresh.catch(() => null),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)),
  ]);
  return answer && answer.status < 500 && answer.status !== 429 ? answer : ((await kept(address)) ?? fresh);
}

/**
 * From the copy that is whole. An update that was cut off leaves one that is not.
 * @param {string} address
 */
async function kept(address) {
  for (const cacheName of await caches.keys()) {
    if (await caches.match(INFO, { cacheName })) return caches.match(address, { cacheName });
  }
}
