/**
 * All of a stream's bytes.
 * @param {ReadableStream} stream
 * @param {(chunk: Uint8Array) => void} [arrived] hears of each part as it comes
 * @param {AbortSignal} [signal] with `arrived`, ends the reading
 */
export async function readWhole(stream, arrived, signal) {
  const tap = arrived && new TransformStream({ transform: (chunk, onward) => (arrived(chunk), onward.enqueue(chunk)) });
  return new Uint8Array(await new Response(tap ? stream.pipeThrough(tap, { signal }) : stream).arrayBuffer());
}

/**
 * Whether a host lacks a file that is no page. Static hosts say so with 403 too, or with their `index.html`.
 * @param {Response} response
 */
export function isMissing({ ok, status, headers }) {
  return ok ? /^text\/html/.test(headers.get("Content-Type") ?? "") : [403, 404, 410].includes(status);
}
