// The service worker. The guide is one file, the same for every city, and this keeps its latest copy.
// The server is always asked first, so a new version needs no new worker.

const PAGE = registration.scope;
const PATIENCE_MS = 2000;

/** A request of the worker's own: passed on, one that follows another site's link would look like that site's fetch. */
async function fetchAndKeep(address) {
  const response = await fetch(address.split("#")[0], { redirect: "manual" });
  if (response.status >= 500) return (await keptPage()) ?? response;
  if (response.ok && response.headers.get("Content-Type").startsWith("text/html")) {
    const copy = response.clone();
    await caches
      .open("guide")
      .then((cache) => cache.put(PAGE, copy))
      .catch(() => {}); // the disk may be full
  }
  return response;
}

const keptPage = () => caches.match(PAGE, { ignoreVary: true });

async function freshOrKept(fresh) {
  const kept = await keptPage().catch(() => null);
  if (!kept) return fresh;
  return Promise.race([fresh.catch(() => kept), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

/** By the address that the visitor came to, so that the browser's own copy serves and nothing is downloaded twice. */
async function keepFirstPage() {
  const open = await clients.matchAll({ includeUncontrolled: true });
  await fetchAndKeep(open.find(({ url }) => url.startsWith(PAGE))?.url ?? PAGE);
  await skipWaiting();
}

addEventListener("install", (event) => event.waitUntil(keepFirstPage()));
addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate") return;
  const fresh = fetchAndKeep(event.request.url);
  event.respondWith(freshOrKept(fresh));
  event.waitUntil(fresh.catch(() => {}));
});
