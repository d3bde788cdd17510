// Other apps' panels under the answer. They come late, online only, and are never waited for.
import { connection } from "../device/outbox.js";
import { $, addressOfCard, loadHtmx } from "./view.js";

// Someone who grades at once never asks for them.
const DELAY_MS = 400;
const slots = [...$("panels").children];
let wanted = new AbortController();
// A panel that the learner has unfolded stays so for the cards that follow.
const unfolded = new Map();
for (const slot of slots) slot.addEventListener("toggle", ({ target }) => unfolded.set(slot, target.open), true);

export function hidePanels() {
  wanted.abort();
  for (const slot of slots) slot.replaceChildren();
}

export function showPanels(cardId) {
  const { signal } = (wanted = new AbortController());
  const fill = async (slot) => {
    if (connection.state !== "online") return;
    const options = { signal, redirect: "error", headers: { "HX-Request": "true" } };
    const [response] = await Promise.all([fetch(addressOfCard(slot.dataset.url, cardId), options), loadHtmx()]);
    if (!response.ok) return;
    slot.innerHTML = (await response.text()).trim();
    if (unfolded.get(slot)) slot.querySelector("details")?.toggleAttribute("open", true);
    htmx.process(slot);
  };
  for (const slot of slots) setTimeout(() => fill(slot).catch(() => {}), DELAY_MS);
}
