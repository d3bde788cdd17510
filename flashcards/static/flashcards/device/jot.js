// A note written with or without a network; it waits in the outbox like an answer.
import { toast } from "../site.js";
import { record, sync } from "./outbox.js";
import { readStock } from "./stock.js";

const form = document.getElementById("jot");
const { front, back, deck } = form.elements;

export async function offerDecks(chosen) {
  const decks = (await readStock())?.decks ?? [];
  deck.replaceChildren(...decks.map(({ id, name }) => new Option(name.replaceAll("::", " › "), id, false, id === chosen)));
  deck.closest(".field").hidden = !decks.length;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!front.value.trim()) return front.focus();
  const text = { front: front.value.toWellFormed(), back: back.value.toWellFormed() };
  await record({ type: "note", ...text, deck: Number(deck.value) }).stored;
  front.value = back.value = "";
  toast(form.dataset.saved);
  if (form.closest("dialog")) form.closest("dialog").close();
  else front.focus();
  sync();
});
