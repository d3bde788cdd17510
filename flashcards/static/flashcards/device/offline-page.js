// Lists the decks that can be studied from what the device holds.
import { CardSource } from "../study/source.js";
import { claimed } from "./device.js";
import { offerDecks } from "./jot.js";

await claimed;
offerDecks();
const source = new CardSource({});
await source.load();
const due = source.upcoming();
const list = document.querySelector("#stocked ul");
for (const { id, name, family } of source.decks) {
  const count = due.filter((card) => family.includes(card.deck)).length;
  if (!count) continue;
  const row = list.querySelector("template").content.cloneNode(true);
  row.querySelector("a").search = `deck=${id}`;
  row.querySelector(".grow").textContent = name.replaceAll("::", " › ");
  row.querySelector(".badge").textContent = count;
  list.append(row);
}
document.getElementById("stocked").hidden = !due.length;
document.getElementById("nothing-stocked").hidden = due.length > 0;
