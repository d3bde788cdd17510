// Behaviour that any page can ask for with an attribute.
const TOAST_MS = 5000;
const toasts = document.getElementById("toasts");

export function toast(text) {
  const note = Object.assign(document.createElement("p"), { className: "toast", textContent: text });
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  target.closest("[data-close]")?.closest("dialog").close();
  if (opener) document.getElementById(opener.dataset.open).showModal();
  if (!target.matches("[data-select]")) return;
  target.select();
  // Over plain HTTP there is no clipboard, and it stays selected for copying by hand.
  navigator.clipboard?.writeText(target.value).then(() => toast(toasts.dataset.copied), () => {});
});

document.addEventListener("pointerdown", ({ target, clientX, clientY }) => {
  if (!target.matches("dialog.sheet")) return;
  const { left, right, top, bottom } = target.getBoundingClientRect();
  const onBackdrop = clientX < left || clientX > right || clientY < top || clientY > bottom;
  if (onBackdrop) target.addEventListener("click", () => target.close(), { once: true });
});

for (const input of document.querySelectorAll("[data-device-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("htmx:sendError", () => toast(toasts.dataset.unreachable));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  toast([409, 507].includes(xhr.status) ? xhr.responseText : toasts.dataset.failed);
});
document.addEventListener("toast", ({ detail }) => toast(detail.value));

// The reply to what a form said before its latest change would put the old choices back.
const changedSinceAsking = new WeakSet();
document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-latest-only]")) changedSinceAsking.add(target.form);
}, true);
document.addEventListener("htmx:beforeRequest", ({ target }) => changedSinceAsking.delete(target));
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (changedSinceAsking.has(detail.requestConfig.elt)) detail.shouldSwap = false;
});

const palette = document.getElementById("palette");

function openPalette() {
  palette.showModal();
  import(palette.dataset.script).then(({ refresh }) => refresh(), () => {
    palette.close();
    toast(toasts.dataset.unreachable);
  });
}

document.querySelector("[data-palette]")?.addEventListener("click", openPalette);
document.addEventListener("keydown", (event) => {
  const asked = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && event.key?.toLowerCase() === "k";
  if (!asked || !palette || event.defaultPrevented) return;
  event.preventDefault();
  if (palette.open) palette.close();
  else openPalette();
});
