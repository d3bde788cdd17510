// Keeps the preview beside a template up to date.
import { previewIn } from "../card-preview.js";
import { latestOnly, requestJson } from "./server.js";

const form = document.querySelector("[data-template-form]");
const preview = previewIn(document.querySelector("[data-card-preview]"));
const fetchCards = () => requestJson(form.dataset.preview, new URLSearchParams(new FormData(form)));
const refresh = latestOnly(250, fetchCards, ({ cards }) => preview.update(cards));
let unsaved = false;

form.addEventListener("input", () => {
  unsaved = true;
  refresh();
});
form.addEventListener("submit", () => (unsaved = false));
form.elements.front.addEventListener("focus", () => preview.turnTo("question"));
form.elements.back.addEventListener("focus", () => preview.turnTo("answer"));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
