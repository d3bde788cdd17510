// Starts the study page. Its HTML is the same for every deck, so that one copy serves offline.
import { claimed } from "../device/device.js";
import { actionOfKey, commandsOf } from "./commands.js";
import { Sitting } from "./sitting.js";
import { CardSource } from "./source.js";
import { $ } from "./view.js";

const RESTOCK_AFTER_MS = 2000;

const query = new URLSearchParams(location.search);
const scope = Object.fromEntries(query);
const source = new CardSource(scope);
await claimed;
await source.load();
const sitting = new Sitting(source, onKey);
const run = commandsOf(sitting, source);

function onKey(event) {
  const action = actionOfKey(event, sitting, run);
  if (!action) return;
  event.preventDefault?.();
  if (!event.repeat) action();
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-command]");
  if (!button) return;
  if (!button.closest("[data-stays-open]")) button.closest("dialog")?.close();
  run(button.dataset.command, button.value);
});
// Space must flip the card again, not reopen the dialog from its button.
const focusCard = () => document.querySelector("dialog[open]") || (sitting.card && $("study").focus());
document.addEventListener("close", focusCard, true);
document.addEventListener("retry", (event) => {
  event.preventDefault();
  source.refresh();
});

$("letter-keys").checked = !localStorage.getItem("no-letter-keys");
$("letter-keys").onchange = ({ target }) => localStorage.setItem("no-letter-keys", target.checked ? "" : "yes");
query.set("mode", "practice");
$("practise").search = query;
$("practise").hidden = scope.mode === "practice";

await source.consult();
await sitting.next({ consulted: true });
if (sitting.card) setTimeout(() => source.restock({ evenIfRecent: false }), RESTOCK_AFTER_MS);
