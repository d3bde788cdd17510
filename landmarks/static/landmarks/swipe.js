// Dragging the card, or an arrow key, presses one of the form's own buttons.
const ENOUGH_PIXELS = 70;
const KEYS = { ArrowLeft: "no", ArrowRight: "yes" };
let drag = null;

function answer(label) {
  document.getElementById(`answer-${label}`)?.click();
}

function leaning(pixels) {
  if (Math.abs(pixels) < ENOUGH_PIXELS) return "";
  return pixels > 0 ? "yes" : "no";
}

function release(event) {
  if (!drag) return;
  const { card, from } = drag;
  drag = null;
  card.style.removeProperty("--drag");
  delete card.dataset.leaning;
  const label = leaning(event.clientX - from);
  if (label && event.type === "pointerup") answer(label);
}

document.addEventListener("pointerdown", (event) => {
  const card = event.target.closest(".swipe-card");
  if (!card || event.button) return;
  card.setPointerCapture(event.pointerId);
  drag = { card, from: event.clientX };
});
document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  drag.card.style.setProperty("--drag", event.clientX - drag.from);
  drag.card.dataset.leaning = leaning(event.clientX - drag.from);
});
document.addEventListener("pointerup", release);
document.addEventListener("pointercancel", release);
document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if (event.key in KEYS && !event.repeat && !modified) answer(KEYS[event.key]);
});
