// Keeps a whole release, so that the page works offline with every target.

declare const self: ServiceWorkerGlobalScope;
/** `cargo xtask dist` puts this first, so each release has a new script, which browsers install. */
declare const RELEASE: { folder: string; files: string[] };

/** On a bad network, the stored page is better than a long wait for the newest. */
const PATIENCE_MILLISECONDS = 3000;

const page = self.registration.scope;
// Other sites may share this origin, and so its caches.
const cacheName = `${page} ${RELEASE.folder}`;

self.addEventListener("install", (event) => {
  event.waitUntil(store().then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  event.waitUntil(forgetOldReleases().then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (address === page || address === `${page}index.html`) {
    event.respondWith(newestPage());
  } else if (address.startsWith(`${page}assets-`)) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((stored) => stored ?? fetch(request)));
  }
});

async function store(): Promise<void> {
  const index = await fetch(page, { cache: "no-cache" });
  if (!(await index.clone().text()).includes(RELEASE.folder)) throw new Error("the page is of another release");
  const cache = await caches.open(cacheName);
  try {
    await cache.addAll(RELEASE.files.map((file) => `${RELEASE.folder}/${file}`));
    await cache.put(page, index);
  } catch (error) {
    await caches.delete(cacheName);
    throw error;
  }
}

/** The release before this one stays, for the tabs that still run it. */
async function forgetOldReleases(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${page} `) && name !== cacheName);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
}

async function newestPage(): Promise<Response> {
  const stored = await caches.match(page, { cacheName, ignoreVary: true });
  const newest = fetch(page, { cache: "no-cache" });
  if (!stored) return newest;
  const timeout = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, stored));
  const answer = await Promise.race([newest, timeout]).catch(() => stored);
  return answer.ok && !answer.redirected ? answer : stored;
}

export {};
