// Loads the page again if its scripts failed to arrive, which a browser never does by itself.
//
// No script can do that alone, as it may fail with the rest, and the page's policy forbids inline ones. So
// this one is in a hidden frame of index.html, which refreshes itself until it has it. main.js ends it by
// removing the frame.

(async () => {
  const MOST_RELOADS = 3;
  const WAIT_MS = 1000;
  const page = parent.document;
  const timing = () =>
    /** @type {PerformanceNavigationTiming} */ (parent.performance.getEntriesByType("navigation")[0]);
  const pause = () => new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  const reachable = async () => {
    const files = [...page.querySelectorAll("link[rel=modulepreload], script[src]")];
    const answers = files.map((file) => fetch(file.getAttribute("href") ?? file.getAttribute("src") ?? ""));
    // After a new release the files have other addresses, which a reload finds.
    return (await Promise.all(answers)).every(({ ok, status }) => ok || status === 404);
  };

  // Cancels the refresh.
  stop();
  // Modules run before this event, so until then they may merely be slow.
  do await pause();
  while (!timing().domContentLoadedEventStart);

  const { reloads = 0, type = timing().type } = parent.history.state?.starter ?? {};
  if (reloads >= MOST_RELOADS) {
    const text = "The page's scripts do not run. Reload it, or try a newer browser.";
    page.querySelector(".badge.loading")?.replaceChildren(text);
    parent.history.replaceState(null, "");
    return;
  }
  // A reload during an outage would leave the browser's error page, which tries nothing.
  while (!(await reachable().catch(() => false))) await pause();
  parent.history.replaceState({ starter: { reloads: reloads + 1, type } }, "");
  parent.location.reload();
})();
