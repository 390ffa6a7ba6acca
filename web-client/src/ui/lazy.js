// Loads the parts of the page that the first frame does not need, however often the network fails.
//
// A browser remembers a failed `import()`, and each module that failed beneath it, until the page is
// loaded again. So every module is first fetched into the HTTP cache, which can be tried any number of times.

import { el } from "./dom.js";
import { reviewNotice } from "./notice.js";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
const IMPORT = /^(?:import|export) (?:[^;"]* from )?"(\.[^"]+)";/gm;

/** Trying again cannot help: the server has no such file, as after a new release. */
class Gone extends Error {}

/** @type {Set<{what: string}>} */
const failing = new Set();
/** @type {Set<string> | undefined} The modules that are here, with all that they import. */
let fetched;

const report = () => reviewNotice({ missing: [...new Set([...failing].map(({ what }) => what))] });

/**
 * Repeats `attempt` until it succeeds. Meanwhile the notice says what is missing.
 * @template T
 * @param {string} what as the start of a sentence, such as "The sound"
 * @param {() => Promise<T>} attempt
 */
export async function retrying(what, attempt) {
  const task = { what };
  try {
    for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof Gone) throw outdated(error);
      }
      failing.add(task);
      report();
      await new Promise((resolve) => setTimeout(resolve, wait));
      while (document.hidden) {
        await new Promise((resolve) =>
          document.addEventListener("visibilitychange", resolve, { once: true }),
        );
      }
    }
  } finally {
    if (failing.delete(task)) report();
  }
}

/**
 * Fetches a module and all that it imports, without running them.
 * @param {string} what
 * @param {URL} url
 */
export async function fetchModules(what, url) {
  const preloads = document.querySelectorAll("link[rel=modulepreload]");
  const here = (fetched ??= new Set([...preloads].map((link) => /** @type {HTMLLinkElement} */ (link).href)));
  const seen = new Set();
  /** @type {(module: URL) => Promise<unknown>} */
  const visit = async (module) => {
    if (here.has(module.href) || seen.has(module.href)) return;
    seen.add(module.href);
    const text = await retrying(what, () => fetchText(module, "javascript"));
    await Promise.all([...text.matchAll(IMPORT)].map(([, path]) => visit(new URL(path, module))));
  };
  await visit(url);
  for (const module of seen) here.add(module);
}

/**
 * `import()` that outlasts an outage.
 * @param {string} what
 * @param {URL} url
 * @returns {Promise<any>}
 */
export async function loadModule(what, url) {
  await fetchModules(what, url);
  return import(url.href).catch((error) => Promise.reject(outdated(error)));
}

/**
 * @param {string} what
 * @param {URL} url
 */
export function loadStyle(what, url) {
  return retrying(what, async () => {
    await fetchText(url, "css");
    const link = el("link", { rel: "stylesheet", href: url.href });
    await new Promise((onload, onerror) => document.head.append(Object.assign(link, { onload, onerror })));
  });
}

/**
 * @param {URL} url
 * @param {string} type part of its media type, which a captive portal's page lacks
 */
async function fetchText(url, type) {
  const response = await fetch(url);
  const text = await response.text();
  if (response.ok && response.headers.get("Content-Type")?.includes(type)) return text;
  // Static hosts say that a file is missing with 403 too, or with this very page.
  const gone = [403, 404, 410].includes(response.status) || text.includes('<canvas id="screen"');
  throw gone ? new Gone() : new Error("not the file");
}

/** @param {unknown} cause */
function outdated(cause) {
  reviewNotice({ outdated: true });
  return new Error("the page needs to be reloaded", { cause });
}
