// Packed folders, running in their hosts' own runtimes on loopback.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { BINARY, PATIENCE_MS, ROOT } from "./harness.js";

/** Runs the command, and rejects if it fails. */
export const edgedoom = (args, options = {}) => promisify(execFile)(BINARY, args, options);

export const JSON_TYPE = { "content-type": "application/json" };

/** Unlike `fetch`, this adds no header and decodes no body. */
export async function send({ url }, method, path, headers = {}, body = undefined) {
  const sent = request(url + path, { method, headers, agent: false }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

export const step = (host, body) => send(host, "POST", "/v1/step", JSON_TYPE, JSON.stringify(body));

/** A program that scripts/install.sh provides. */
export function tool(name) {
  const { EDGEDOOM_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const cache = EDGEDOOM_CACHE_DIR ?? join(XDG_CACHE_HOME ?? join(homedir(), ".cache"), "edgedoom");
  return [join(cache, "tools/bin", name), join("/usr/sbin", name)].find(existsSync) ?? name;
}

/** Each runtime as its users start it, with no flag but the address. */
const COMMANDS = {
  "wasi-http": (port) => [tool("wasmtime"), "serve", "--addr", `127.0.0.1:${port}`, "edgedoom.wasm"],
  fastly: (port) => [tool("viceroy"), "serve", "--addr", `127.0.0.1:${port}`, "-C", "fastly.toml", "edgedoom.wasm"],
  cloudflare: (port) => [
    join(ROOT, "web-client/node_modules/.bin/wrangler"),
    ...["dev", "--ip", "127.0.0.1", "--port", `${port}`, "--inspector-port", "0"],
  ],
  static: (port) => ["python3", "-m", "http.server", "--bind", "127.0.0.1", `${port}`],
};
/** Those that run the function. */
export const HOSTS = ["wasi-http", "fastly", "cloudflare"];
/** What takes long to build or to run joins with EDGEDOOM_HOSTS=all, which `make test-hosts` sets. */
export const EVERYTHING = process.env.EDGEDOOM_HOSTS === "all";

/** Keeps wrangler off the network, and its files in the folder. */
export const offline = (folder) => ({
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_LOG_PATH: join(folder, ".wrangler/logs"),
  WRANGLER_REGISTRY_PATH: join(folder, ".wrangler/registry"),
  WRANGLER_SEND_METRICS: "false",
});

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function listens(port) {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Starts a runtime, waits until it listens, and returns its process group and the function that stops it. */
async function start(host, folder, port, flags) {
  const [program, ...args] = COMMANDS[host](port).toSpliced(2, 0, ...flags);
  // In a process group of its own, as wrangler starts workerd.
  const child = spawn(program, args, { cwd: folder, detached: true, env: { ...process.env, ...offline(folder) } });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const kill = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  process.once("exit", kill);
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await closed;
  };
  let output = "";
  child.once("error", (error) => (output += `${error.message}; \`make test-hosts\` installs it`));
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => (output = (output + chunk).slice(-8192)));
  }
  const deadline = Date.now() + PATIENCE_MS;
  // wrangler listens before its Worker is there.
  while (!(host === "cloudflare" ? output.includes("Ready on") : await listens(port))) {
    if ((await Promise.race([closed, sleep(20, "running")])) !== "running" || Date.now() > deadline) {
      await stop();
      throw new Error(`${program} did not start:\n${output}`);
    }
  }
  return { group: child.pid, stop };
}

/**
 * Packs for a host and starts its runtime. `restart` kills the runtime and starts it on the same port, with
 * what it has stored. `edit` may change the folder first, and `flags` go to the runtime.
 * @param {"wasi-http" | "fastly" | "cloudflare" | "static"} host
 * @param {string[]} [args] More for `edgedoom pack`.
 */
export async function deploy(host, args = [], { edit = (_folder) => {}, flags = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), `edgedoom-${host}-`));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    const { stdout: report } = await edgedoom(["pack", "--host", host, "--out", folder, ...args]);
    edit(folder);
    const port = await freePort();
    let runtime = await start(host, folder, port, flags);
    return {
      url: `http://127.0.0.1:${port}`,
      folder,
      report,
      port,
      group: () => runtime.group,
      async restart() {
        await runtime.stop();
        runtime = await start(host, folder, port, flags);
      },
      async stop() {
        await runtime.stop();
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}
