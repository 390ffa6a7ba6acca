// What stands between the browser and a server on loopback: a slow link, a firewall, or a site's own web server.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const SEGMENT = 1448;
/** What a segment carries besides: the headers of TCP with timestamps, and of IPv4. */
const HEADERS = 52;

async function listen(server, port = 0, host = "127.0.0.1") {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen(port, host), "listening");
  return {
    url: `http://${host}:${server.address().port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/**
 * Passes TCP connections on to `port`, a segment at a time. All share one queue each way, and a new one waits a round
 * trip for its handshake. Nothing is lost, and there is no slow start.
 */
export function slowLink(port, { rtt = 0, mbit = Infinity }) {
  const [up, down] = [{ free: 0 }, { free: 0 }];

  function carry(from, to, link, opens) {
    const due = [];
    const deliver = () => {
      while (due[0]?.time <= performance.now()) due.shift().run();
      if (due.length) setTimeout(deliver, due[0].time - performance.now());
    };
    const send = (bytes, run) => {
      link.free = Math.max(link.free, performance.now()) + ((bytes + HEADERS) * 8) / (mbit * 1000);
      if (due.push({ time: Math.max(link.free, opens) + rtt / 2, run }) === 1) deliver();
    };
    from.on("data", (bytes) => {
      for (let at = 0; at < bytes.length; at += SEGMENT) {
        const segment = bytes.subarray(at, at + SEGMENT);
        send(segment.length, () => to.write(segment));
      }
    });
    from.on("error", () => {}).on("close", () => send(0, () => to.end()));
  }

  return listen(
    createServer({ noDelay: true }, (outer) => {
      const inner = connect({ port, host: "127.0.0.1", noDelay: true });
      carry(outer, inner, up, performance.now() + rtt);
      carry(inner, outer, down, 0);
    }),
  );
}

/** Passes TCP and UDP on to `port`, from the same port of another loopback address, until `cutUdp` is called. */
export async function cuttable(port) {
  const HOST = "127.0.0.2";
  const [outer, inners] = [createSocket("udp4"), new Map()];
  let cut = false;
  outer.on("message", (packet, from) => {
    if (!inners.has(from.port)) {
      const back = (answer) => cut || outer.send(answer, from.port, from.address);
      inners.set(from.port, createSocket("udp4", back).bind(0, "127.0.0.1"));
    }
    if (!cut) inners.get(from.port).send(packet, port, "127.0.0.1");
  });
  await once(outer.bind(port, HOST), "listening");
  const pass = (near) => pipeline(near, connect({ port, host: "127.0.0.1", noDelay: true }), near, () => {});
  const tcp = await listen(createServer({ noDelay: true }, pass), port, HOST);
  return {
    url: tcp.url,
    cutUdp: () => (cut = true),
    close() {
      for (const socket of [tcp, outer, ...inners.values()]) socket.close();
    },
  };
}

/**
 * A site that passes what lies under `path` on to `port`, without that path, and has `pages` of its own. `strays` lists
 * the addresses that it was asked for and does not have.
 */
export async function site(port, path, pages = {}) {
  const strays = [];
  const inner = (url) => (url.startsWith(`${path}/`) ? url.slice(path.length) : void strays.push(url));
  const server = createHttpServer((asked, answer) => {
    const { url, method, headers } = asked;
    if (url in pages) return answer.setHeader("Content-Type", "text/html").end(pages[url]);
    const route = inner(url);
    if (!route) return answer.writeHead(404).end();
    const passed = request({ host: "127.0.0.1", port, path: route, method, headers }, (response) =>
      pipeline(response, answer.writeHead(response.statusCode, response.headers), () => {}),
    );
    asked.pipe(passed).on("error", () => answer.destroy());
  });
  server.on("upgrade", ({ url, headers }, outer) => {
    const route = inner(url);
    if (!route) return outer.destroy();
    const passed = connect(port, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    passed.write(`GET ${route} HTTP/1.1\r\n${lines.join("")}\r\n`);
    pipeline(outer, passed, outer, () => {});
  });
  return { ...(await listen(server)), strays };
}
