// A web server of somebody else's in front of runners, with its own habits and faults.

import { once } from "node:events";
import { createServer, request } from "node:http";

/**
 * Serves each runner of `sites` under its path. `answer`, given a path, may give a status to refuse it with, "cut"
 * to end the connection, "hang", or `{path}` to serve another in its place.
 * @param {import("node:test").TestContext} t
 * @param {Record<string, string>} sites
 */
export async function front(t, sites) {
  const server = createServer((asked, response) => {
    const [path] = asked.url.split("?");
    const answer = host.answer(path);
    if (answer === "hang") return;
    if (answer === "cut") return void response.destroy();
    const base = Object.keys(sites).find((start) => path.startsWith(start));
    if (!base || typeof answer === "number") return void response.writeHead(answer || 404).end("No.");
    const url = sites[base] + (answer?.path ?? asked.url.slice(base.length - 1));
    const onward = request(url, { method: asked.method, headers: asked.headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    asked.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = {
    url: `http://127.0.0.1:${server.address().port}`,
    sites,
    answer: (_path) => null,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  t.after(host.stop);
  return host;
}
