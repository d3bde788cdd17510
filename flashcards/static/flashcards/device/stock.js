// Today's and tomorrow's cards with their media, kept for when there is no network.
import { site, sync } from "./outbox.js";
import { read, write } from "./store.js";

const FRESH_MS = 10 * 60_000;
const JOURNAL_KEPT = 50;
const DOWNLOADS_AT_ONCE = 3;

export async function readStock() {
  const [stock] = await read(["stock"], (store) => store.get("pack"));
  return stock ?? null;
}

// What a card shows comes as a face and a style, each named by its digest and sent only once.
export async function fetchPack(want, held) {
  const pack = await sync({ ...want, have: Object.keys(held?.parts ?? {}) });
  if (!pack) return null;
  if (pack.kept) return held;
  const digests = pack.cards.flatMap(({ face, style }) => [face, style]);
  return { ...pack, parts: Object.fromEntries(digests.map((key) => [key, pack.parts[key] ?? held.parts[key]])) };
}

// Gives the new stock, if there is one, while its media is still on the way.
export async function restock({ evenIfRecent }) {
  if (!evenIfRecent && Math.abs(Date.now() - localStorage.getItem("stocked")) < FRESH_MS) return;
  const pack = await fetchPack({ stock: true }, await readStock());
  if (!pack || localStorage.getItem("owner") !== site.owner) return;
  await write(["stock", "journal"], (stock, journal) => [
    stock.put(pack, "pack"),
    journal.delete(IDBKeyRange.upperBound(pack.through - JOURNAL_KEPT)),
  ]);
  keepMedia(pack).then(() => localStorage.setItem("stocked", Date.now()));
  return pack;
}

async function keepMedia({ cards, parts }) {
  if (!globalThis.caches) return;
  const addresses = cards.flatMap(({ face }) => Object.values(parts[face].media));
  const missing = new Set(addresses.map((address) => new URL(address, location).href));
  const cache = await caches.open("media");
  for (const { url } of await cache.keys()) {
    if (!missing.delete(url)) await cache.delete(url, { ignoreVary: true });
  }
  const queue = missing.values();
  const download = async () => {
    // A file that fails, or finds the device full, is tried again with the next stock.
    for (const url of queue) await cache.add(new Request(url, { redirect: "error" })).catch(() => {});
  };
  await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, download));
}
