// What runs the frame function, how it refuses, and the plain way to it: over HTTP.

/**
 * Something that runs the frame function: a host, or the engine in the page.
 * @typedef {object} Stepper
 * @property {(request: Uint8Array, signal?: AbortSignal) => Promise<Uint8Array>} step
 *   Binary request to binary reply. A refusal rejects with a `StepError`.
 * @property {number} lanes how many steps can be under way at once
 * @property {boolean} [cancels] giving a step up costs nothing, and saves the rest of its bytes
 * @property {string} [transport] how steps travel now, unless it is local
 * @property {boolean} local a step uses no network, so raw frames are best and no frame cap applies
 */

/** HTTP/1.1 gives a page six connections to a host; more requests would only queue in the browser. */
const HTTP1_LANES = 6;
/** Enough for every tic at a round trip of half a second. */
const MULTIPLEXED_LANES = 18;

/** A step that was answered with a refusal. */
export class StepError extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {number} [retryAfter] milliseconds
   */
  constructor(status, detail, retryAfter = 0) {
    super(detail);
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /**
   * @param {number} status
   * @param {Uint8Array} body of the refusal, in JSON
   */
  static from(status, body) {
    return new StepError(status, JSON.parse(new TextDecoder().decode(body)).detail);
  }

  /** The function is pure, so the same request would be refused again. */
  get final() {
    return [400, 409, 413, 422].includes(this.status);
  }
}

/**
 * @param {string | URL} url of `/v1/step`
 * @param {string} [protocol] as Resource Timing names it
 * @returns {Stepper}
 */
export function httpStepper(url, protocol = "http/1.1") {
  return {
    lanes: /^h[23]/.test(protocol) ? MULTIPLEXED_LANES : HTTP1_LANES,
    local: false,
    async step(request, signal) {
      const response = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/vnd.edgedoom.step" },
        body: /** @type {BodyInit} */ (request),
        signal,
      });
      if (response.ok) return new Uint8Array(await response.arrayBuffer());
      const problem = await response.json().catch(() => null);
      const detail = String(problem?.detail ?? `the server answered ${response.status}`);
      throw new StepError(response.status, detail, retryAfter(response.headers));
    },
  };
}

/**
 * `Retry-After` in milliseconds. A date is read against the server's clock where it sent one.
 * @param {Headers} headers
 */
export function retryAfter(headers) {
  const value = headers.get("Retry-After") ?? "";
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  const now = Date.parse(headers.get("Date") ?? "") || Date.now();
  return Math.max(0, Date.parse(value) - now || 0);
}
