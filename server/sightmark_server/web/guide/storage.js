// What stays on the phone between visits. Where a browser refuses storage, nothing is found, and all else goes on.

import { GUIDE } from "./address.js";

const STUCK_MS = 5000; // some versions of Safari never answer

const settled = (request) =>
  new Promise((resolve, reject) => {
    setTimeout(reject, STUCK_MS);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Each use has its own connection, since Safari drops them while the camera is open. */
async function withStore(name, mode, use) {
  try {
    const opening = indexedDB.open(`guide ${GUIDE}`);
    opening.onupgradeneeded = () => ["photos", "copies"].forEach((each) => opening.result.createObjectStore(each));
    const database = await settled(opening);
    const request = use(database.transaction(name, mode).objectStore(name));
    database.close();
    return await settled(request);
  } catch {
    return undefined;
  }
}

const shelf = (name) => ({
  all: async () => (await withStore(name, "readonly", (store) => store.getAll())) ?? [],
  get: (key) => withStore(name, "readonly", (store) => store.get(key)),
  put: (key, value) => withStore(name, "readwrite", (store) => store.put(value, key)),
  remove: (key) => withStore(name, "readwrite", (store) => store.delete(key)),
});

export const keptPhotos = shelf("photos");
export const copies = shelf("copies"); // of the server's replies
