// Downloads kept in the browser by their address, which changes with their contents. It is IndexedDB, as a
// page served over plain HTTP has no Cache API. Where that is full or forbidden, nothing is kept.

const STORE = "files";

/**
 * @typedef {object} Shelf
 * @property {(url: string) => Promise<Uint8Array<ArrayBuffer> | null>} get
 * @property {(url: string, bytes: Uint8Array) => Promise<unknown>} put
 * @property {(urls: string[]) => Promise<unknown>} keepOnly earlier releases and other games go
 */

/** @returns {Promise<Shelf>} */
export async function openShelf() {
  /** @type {IDBDatabase | null} */
  const database = await new Promise((resolve, reject) => {
    const opening = indexedDB.open("edgedoom-engine");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = reject;
  }).catch(() => null);

  /**
   * The request's result, or null if anything failed.
   * @param {IDBTransactionMode} mode
   * @param {(store: IDBObjectStore) => IDBRequest} ask
   * @returns {Promise<any>}
   */
  const transact = (mode, ask) =>
    new Promise((resolve, reject) => {
      if (!database) return resolve(null);
      const transaction = database.transaction(STORE, mode);
      const request = ask(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result ?? null);
      transaction.onabort = reject;
    }).catch(() => null);

  return {
    get: (url) => transact("readonly", (store) => store.get(url)),
    put: (url, bytes) => transact("readwrite", (store) => store.put(bytes, url)),
    async keepOnly(urls) {
      for (const url of (await transact("readonly", (store) => store.getAllKeys())) ?? []) {
        if (!urls.includes(url)) await transact("readwrite", (store) => store.delete(url));
      }
    },
  };
}
