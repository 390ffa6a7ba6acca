// Loads the page again if its scripts failed to arrive, which a browser never does by itself.
//
// No script can do that alone, as it may fail with the rest, and the page's policy forbids inline ones. So
// this runs in a hidden frame of index.html that refreshes itself until main.js removes it.

(async () => {
  const MOST_RELOADS = 3;
  const page = parent.document;
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (
    parent.performance.getEntriesByType("navigation")
  );
  // Modules run before this event, so until then they may merely be slow.
  if (!timing?.domContentLoadedEventStart) return;

  const { reloads = 0, type = timing.type } = parent.history.state?.starter ?? {};
  if (reloads >= MOST_RELOADS) {
    const text = "The page's scripts do not run. Reload it, or try a newer browser.";
    page.querySelector(".badge.loading")?.replaceChildren(text);
    return frameElement?.remove();
  }

  // A reload during an outage would leave the browser's error page, which tries nothing.
  const files = page.querySelectorAll("link[rel=modulepreload], script[src]");
  const answers = await Promise.all(
    [...files].map((file) => fetch(file.getAttribute("href") ?? file.getAttribute("src") ?? "")),
  ).catch(() => null);
  if (!answers?.every(({ ok, status }) => ok || status === 404)) return;
  parent.history.replaceState({ starter: { reloads: reloads + 1, type } }, "");
  parent.location.reload();
})();
