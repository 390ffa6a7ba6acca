// IndexedDB, with promises.

/**
 * Gives a function that runs `work` as one transaction, so that a full disk leaves the database as it was.
 * @param {string} name
 * @param {Record<string, IDBObjectStoreParameters>} stores `work` gets them in this order
 * @returns {<T>(mode: IDBTransactionMode, work: (...stores: IDBObjectStore[]) => Promise<T>) => Promise<T>}
 */
export const database = (name, stores) => async (mode, work) => {
  const names = Object.keys(stores);
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => names.forEach((store) => opening.result.createObjectStore(store, stores[store]));
  const opened = await outcome(opening);
  const transaction = opened.transaction(names, mode);
  opened.close();
  const stored = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  return (await Promise.all([work(...names.map((store) => transaction.objectStore(store))), stored]))[0];
};

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
export function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
