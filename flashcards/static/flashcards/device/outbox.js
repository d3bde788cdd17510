// Every change is written to the device first, and sent until the server acknowledges it.
import { toast } from "../site.js";
import { setByServer, stamp } from "./clock.js";
import { read, write } from "./store.js";

const BATCH = 100;
const TIMEOUT_MS = 20_000;
const LONGEST_RETRY_MS = 60_000;

export const site = document.querySelector("meta[name=cairn]").dataset;
// `state` is "online", "offline" or "signed-out". The document hears "connection" after each try.
export const connection = { state: "online", waiting: 0 };

let turn = Promise.resolve();
let retryTimer;
let retryMs = 0;

// `crypto.randomUUID` is missing on plain HTTP.
function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Returns the journal's entry at once; it gets its `seq` when it has been stored.
export function record(change, local = {}) {
  const sent = { id: newId(), ...change, clock: stamp() };
  const entry = { ...sent, ...local };
  const stored = write(["journal", "outbox"], (journal, outbox) => {
    journal.add(entry).onsuccess = ({ target }) => {
      entry.seq = target.result;
      outbox.add({ seq: entry.seq, owner: site.owner, change: sent });
    };
  });
  stored.catch(() => toast(site.cannotStore));
  return { entry, stored };
}

// The changes that wait, and the number of the last change made, waiting or not.
export async function unsent() {
  const [all, last] = await read(["outbox", "journal"], (outbox, journal) => [
    outbox.getAll(),
    journal.openKeyCursor(null, "prev"),
  ]);
  return { rows: all.filter(({ owner }) => owner === site.owner), through: last?.key ?? 0 };
}

// Sends what waits and then, if cards are wanted, gives a pack of them that reflects the journal
// up to `through`. Gives null when the server cannot be reached. One exchange runs at a time.
export function sync(want = null) {
  const mine = turn.then(() => exchange(want));
  turn = mine.catch(() => {});
  return mine;
}

async function exchange(want) {
  clearTimeout(retryTimer);
  for (;;) {
    const { rows, through } = await unsent();
    if (!rows.length && !want) return null;
    const batch = rows.slice(0, BATCH);
    const isLast = rows.length <= BATCH;
    const { state, reply } = await post(batch.map((row) => row.change), isLast ? want : null);
    if (reply) {
      await write(["outbox"], (outbox) => batch.map(({ seq }) => outbox.delete(seq)));
      reply.refused.forEach(toast);
    }
    await report(state);
    if (!reply) return null;
    if (isLast) return reply.pack && { ...reply.pack, through };
  }
}

async function post(changes, want) {
  const sentMs = Date.now();
  // Read each time, because signing in again changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  try {
    const response = await fetch(site.sync, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: JSON.stringify({ owner: site.owner, device_ms: sentMs, changes, want }),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.type === "opaqueredirect" || response.status === 403) return { state: "signed-out" };
    if (!response.ok) return { state: "offline" };
    const reply = await response.json();
    setByServer(reply.now_ms, sentMs, Date.now());
    return { state: "online", reply };
  } catch {
    return { state: "offline" };
  }
}

async function report(state) {
  Object.assign(connection, { state, waiting: (await unsent()).rows.length });
  retryMs = state === "online" ? 0 : Math.min(LONGEST_RETRY_MS, 2 * retryMs || 1000);
  if (retryMs) retryTimer = setTimeout(retry, retryMs);
  document.dispatchEvent(new Event("connection"));
}

// A page that holds cards cancels the event, and syncs in its own way.
function retry() {
  if (document.dispatchEvent(new Event("retry", { cancelable: true }))) sync();
}

addEventListener("online", retry);
document.addEventListener("visibilitychange", () => document.hidden || retry());
