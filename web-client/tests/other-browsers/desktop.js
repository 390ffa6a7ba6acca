// A screen and a sound server of the tests' own, for browsers that need them. What is played can be recorded.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "../browser/harness.js";
import { RATE } from "../browser/hearing.js";

/** Waits until `look` gives something truthy, and returns that. */
export async function eventually(look, what = String(look)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`never saw ${what}`);
}

/** Starts a program in a process group of its own, which `stop` or our exit ends. */
export async function start(command, args, options = {}) {
  const child = spawn(command, args, { stdio: "ignore", detached: true, ...options });
  await once(child, "spawn").catch(() => {
    throw new Error(`there is no ${command}: run \`scripts/install.sh browsers\``);
  });
  const stop = () => {
    process.off("exit", stop);
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
  };
  process.once("exit", stop);
  return { child, stop };
}

export async function openDesktop() {
  const home = mkdtempSync(join(tmpdir(), "edgedoom-desktop-"));
  const socket = join(home, "sound");
  const screen = await start("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(screen.child.stdout, "data");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    XDG_RUNTIME_DIR: home,
    DISPLAY: `:${String(number).trim()}`,
    PULSE_SERVER: `unix:${socket}`,
  };
  const modules = [
    `module-null-sink sink_name=speakers rate=${RATE} format=float32le norewinds=1`,
    `module-native-protocol-unix auth-anonymous=1 socket=${socket}`,
  ];
  const flags = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", ...modules.map((one) => `--load=${one}`)];
  const sound = await start("pulseaudio", flags, { env });
  await eventually(() => existsSync(socket), "the sound server's socket");

  return {
    env,
    /** Starts recording. `last(seconds)` is the newest of it, in mono. */
    async listen(t) {
      const format = ["--format=float32le", "--channels=1", `--rate=${RATE}`, "--latency-msec=50"];
      const { child, stop } = await start("parec", ["--device=speakers.monitor", ...format], {
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      t.after(stop);
      const chunks = [];
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      await eventually(() => chunks.length, "a recording");
      return {
        last(seconds) {
          const { buffer } = Uint8Array.from(Buffer.concat(chunks));
          return new Float32Array(buffer, 0, buffer.byteLength >> 2).subarray(-seconds * RATE);
        },
      };
    },
    close() {
      sound.stop();
      screen.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
