// Sessions of WebTransport with a runner, for steps and for rooms. Whoever uses one has another way to fall back on.

/** A handshake takes four round trips. Where UDP is blocked it never ends. */
const OPENING_MS = 3000;
/** How long another way is used after this one has failed. */
const PAUSE_MS = 60_000;
/** And after the server could not even be asked, which says nothing of UDP. */
const SHORT_PAUSE_MS = 2000;
const WATCH_MS = 250;

export class Dialer {
  #offerUrl;
  #losses = 0;
  #pausedUntil = "WebTransport" in globalThis ? 0 : Infinity;

  /** @param {string} offerUrl of the deployment's `/v1/webtransport` */
  constructor(offerUrl) {
    this.#offerUrl = offerUrl;
  }

  get paused() {
    return performance.now() < this.#pausedUntil;
  }

  /** A session has stalled or fallen silent. A second is taken for this browser's or this network's habit. */
  lost() {
    this.#pause(++this.#losses > 1 ? Infinity : PAUSE_MS);
  }

  /** @param {number} milliseconds */
  #pause(milliseconds) {
    this.#pausedUntil = performance.now() + milliseconds;
  }

  /**
   * Null if there is no session to be had now.
   * @param {string} address of a route, under either scheme of HTTP
   */
  async open(address) {
    if (this.paused) return null;
    /** @type {WebTransport | undefined} */
    let session;
    try {
      const url = new URL(address);
      const response = await fetch(this.#offerUrl, { signal: AbortSignal.timeout(OPENING_MS) });
      const offer = response.status === 404 ? null : await response.json();
      // On another port than the runner's own, the page is behind a proxy.
      if (!offer || (offer.port !== null && String(offer.port) !== url.port)) {
        this.#pausedUntil = Infinity;
        return null;
      }
      url.protocol = "https:";
      const hashes = [offer.certificate_sha256].filter(Boolean).map((hash) => ({
        algorithm: "sha-256",
        value: Uint8Array.from(atob(hash), (letter) => letter.charCodeAt(0)),
      }));
      session = new WebTransport(url, hashes.length ? { serverCertificateHashes: hashes } : {});
      session.closed.catch(() => {});
      await Promise.race([session.ready, new Promise((_, reject) => setTimeout(reject, OPENING_MS))]);
      return session;
    } catch {
      session?.close();
      this.#pause(session ? PAUSE_MS : SHORT_PAUSE_MS);
      return null;
    }
  }
}

/**
 * Tells when a session has died without a word, as when UDP is cut. It counts its own turns and not the time, so a
 * page that was too busy to listen does not take that for silence.
 */
export class Silence {
  #quiet = 0;
  #timer;

  /**
   * @param {() => number} patience milliseconds from the last thing heard; Infinity while nothing is expected
   * @param {() => void} onDead
   */
  constructor(patience, onDead) {
    this.#timer = setInterval(() => {
      this.#quiet = patience() === Infinity ? 0 : this.#quiet + WATCH_MS;
      if (this.#quiet >= patience()) onDead();
    }, WATCH_MS);
  }

  heard() {
    this.#quiet = 0;
  }

  stop() {
    clearInterval(this.#timer);
  }
}

/**
 * @template T
 * @param {ReadableStream<T>} stream
 * @param {(chunk: T) => void} take
 */
export async function readEach(stream, take) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) take(next.value);
}
