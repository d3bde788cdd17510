// The service worker. Its text changes with every static file, which is how browsers learn of a
// new version. It keeps the study page and the offline page; the pages keep cards and media.
const APP = {{ app|safe }};
const ASSETS = `assets-${APP.version}`;
const PAGES = `pages-${APP.version}`;
// A signal that is there but carries nothing is as good as none.
const PATIENCE_MS = { [APP.study]: 2000, "/": 6000 };

async function keepPages() {
  for (const path of [APP.study, APP.offline]) {
    const response = await fetch(path, { redirect: "manual" });
    // A page of a newer version needs assets that only the next worker will have.
    const isOurs = response.ok && (await response.clone().text()).includes(APP.static);
    if (isOurs) await (await caches.open(PAGES)).put(path, response);
  }
}

async function install() {
  await (await caches.open(ASSETS)).addAll(APP.assets);
  await keepPages();
  await skipWaiting();
}

async function activate() {
  const names = await caches.keys();
  // A tab that is still open may ask for more of the version before this one.
  const previous = names.findLast((name) => name.startsWith("assets-") && name !== ASSETS);
  const kept = [ASSETS, PAGES, previous, "media"];
  await Promise.all(names.filter((name) => !kept.includes(name)).map((name) => caches.delete(name)));
  await clients.claim();
}

const stored = (url) => caches.match(url, { ignoreVary: true });

async function page(request, path) {
  const standIn = () => stored(path === APP.study ? APP.study : APP.offline);
  // A proxy answers these when Cairn itself is down.
  const fresh = fetch(request).then(async (response) =>
    [502, 503, 504].includes(response.status) ? ((await standIn()) ?? response) : response,
  );
  const choices = [fresh.catch(async () => (await standIn()) ?? Response.error())];
  if (path in PATIENCE_MS) {
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS[path]));
    choices.push(late.then(async () => (await standIn()) ?? fresh));
  }
  return Promise.race(choices);
}

// Safari plays audio only from a server that answers requests for a range of bytes.
async function file(request) {
  const response = await stored(request.url);
  if (!response) return fetch(request);
  const [, first, last] = request.headers.get("Range")?.match(/^bytes=(\d+)-(\d*)$/) ?? [];
  if (!first) return response;
  const whole = await response.blob();
  const part = whole.slice(Number(first), last ? Number(last) + 1 : undefined);
  const headers = new Headers(response.headers);
  headers.set("Content-Length", part.size);
  headers.set("Content-Range", `bytes ${first}-${Number(first) + part.size - 1}/${whole.size}`);
  return new Response(part, { status: 206, headers });
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("message", (event) => event.waitUntil(keepPages().catch(() => {})));
addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin) return;
  if (APP.files.some((prefix) => pathname.startsWith(prefix))) event.respondWith(file(request));
  else if (request.destination === "document") event.respondWith(page(request, pathname));
});
