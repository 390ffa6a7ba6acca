// The page's layers, which `npm run lint` checks. A type in JSDoc counts as a use. So give a module that is loaded by
// its URL the type `typeof import("...")`, and it is checked too.

/** The folders of src/, from the bottom. Each uses only those before it, and main.js uses any. */
const LAYERS = [
  "api", // the function's words, formats and plain POST: the npm package
  "browser", // the address, the focus, storage and IndexedDB
  "ui", // elements, messages, the notice, tabs, and loading the rest of the page
  "settings", // what the player has chosen
  "input", // keyboard, mouse, gamepad and touch
  "net", // the ways to the edge, and how fast to send
  "audio",
  "engine", // the function in a worker, and the offline copy
  "picture", // the canvas, and each frame's size and moment
  "page", // what every kind of game shares
  "solo", // a game played alone, and its saves
  "replay",
  "files", // the player's own WADs and demos
  "rooms",
  "panels",
  "start", // what the address asks for, and recovery from a failed load
];

export default {
  forbidden: [
    { name: "circle", severity: "error", from: {}, to: { circular: true } },
    { name: "missing-file", severity: "error", from: {}, to: { couldNotResolve: true } },
    ...LAYERS.map((layer, at) => ({
      name: `above-${layer}`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { pathNot: `^src/(${LAYERS.slice(0, at + 1).join("|")})/` },
    })),
    {
      name: "in-no-layer",
      severity: "error",
      module: { path: "^src/", pathNot: `^src/(main\\.js$|guest\\.js$|(${LAYERS.join("|")})/)`, numberOfDependentsLessThan: 100 },
      from: {},
    },
  ],
  options: { detectJSDocImports: true, tsPreCompilationDeps: true },
};
