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
