// Runs on every page: keeps the device to one learner, ready for offline, and sending its changes.
import { connection, site, sync, unsent } from "./outbox.js";
import { restock } from "./stock.js";
import { write } from "./store.js";

const SEND_BEFORE_LEAVING_MS = 3000;
const isHome = location.pathname === "/";
const signOutForm = document.getElementById("sign-out");

// Unsent changes stay, unseen, until their owner signs in again.
async function forgetCards() {
  localStorage.removeItem("stocked");
  await write(["journal", "stock"], (journal, stock) => [journal.clear(), stock.clear()]);
  for (const name of (await globalThis.caches?.keys()) ?? []) {
    if (!name.startsWith("assets-")) await caches.delete(name);
  }
}

function forgetDrafts() {
  localStorage.clear();
  sessionStorage.clear();
}

// Drafts go before any other script can read them. The owner is written last, so that clearing
// which is cut short starts again on the next page.
async function claimDevice() {
  const last = localStorage.getItem("owner");
  if (last === site.owner) return;
  if (last && site.owner) forgetDrafts();
  await forgetCards();
  if (site.owner) localStorage.setItem("owner", site.owner);
  else localStorage.setItem("signed-out", Date.now());
}

function showSign() {
  const { state, waiting } = connection;
  for (const sign of document.querySelectorAll("[data-sign]")) {
    sign.hidden = sign.dataset.sign !== state || (state === "offline" && !waiting);
    sign.querySelector("[data-count]").textContent = waiting || "";
    if (sign.href) sign.search = new URLSearchParams({ next: location.pathname + location.search });
  }
}

async function signOut() {
  const { rows } = await unsent();
  await write(["outbox"], (outbox) => rows.map(({ seq }) => outbox.delete(seq)));
  await forgetCards();
  forgetDrafts();
  signOutForm.submit();
}

async function confirmSignOut(event) {
  event.preventDefault();
  await Promise.race([sync(), new Promise((done) => setTimeout(done, SEND_BEFORE_LEAVING_MS))]);
  const { rows } = await unsent();
  if (!rows.length) return signOut();
  const warning = document.getElementById("unsent-warning");
  warning.querySelector("[data-count]").textContent = rows.length;
  warning.querySelector("[data-discard]").onclick = signOut;
  warning.showModal();
}

async function keepAppOffline() {
  // Browsers give no service worker to plain HTTP; study then goes on while the page stays open.
  if (!navigator.serviceWorker) return;
  // The kept pages hold the learner's settings.
  const mayBeStale = isHome || signOutForm || !localStorage.getItem("stocked");
  const registration = await navigator.serviceWorker.register(site.worker).catch(() => null);
  if (mayBeStale) registration?.active?.postMessage("keep-pages");
}

export const claimed = claimDevice();

if (site.owner) {
  document.addEventListener("connection", showSign);
  signOutForm?.addEventListener("submit", confirmSignOut);
  // Another tab has signed out, or signed in as someone else.
  addEventListener("storage", ({ key, newValue }) => {
    if (key === "signed-out" || (key === "owner" && newValue !== site.owner)) location.reload();
  });
  claimed.then(async () => {
    keepAppOffline();
    // The study page fetches its own cards first.
    if (document.getElementById("study")) return;
    await sync();
    restock({ evenIfRecent: isHome });
  });
}
