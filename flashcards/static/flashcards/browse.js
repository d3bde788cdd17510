// Selecting cards in the browser. Searching and every action are htmx's.
const byId = (id) => document.getElementById(id);
const search = byId("search");
const sheet = byId("sheet");
const boxes = () => [...document.querySelectorAll(".hit input")];

// With `everything`, rows that have not been loaded are selected too.
let everything = false;
let lastPicked = null;

function showSelection() {
  const all = boxes();
  const picked = all.filter((box) => box.checked);
  const listed = everything ? all.filter((box) => !box.checked) : picked;
  const total = Number(byId("count")?.dataset.count ?? NaN);
  const count = everything ? total - listed.length : picked.length;
  const { elements } = byId("selection");
  elements.ids.value = listed.map((box) => box.value).join(",");
  elements.everything.value = everything ? "true" : "";

  for (const label of document.querySelectorAll("[data-selected]")) {
    const number = Number.isNaN(count) ? "…" : count.toLocaleString(document.documentElement.lang);
    label.textContent = label.dataset.selected.replace("{count}", number);
  }
  const complete = count === total || (everything && !listed.length);
  Object.assign(byId("everything") ?? {}, { checked: complete, indeterminate: count > 0 && !complete });
  byId("chosen").hidden = count === 0;
  byId("select-all").hidden = complete;
  const allSuspended = picked.every((box) => box.closest(".suspended"));
  byId("suspend").hidden = allSuspended;
  byId("unsuspend").hidden = !allSuspended;
}

function selectAll(on) {
  everything = on;
  lastPicked = null;
  for (const box of boxes()) box.checked = on;
  showSelection();
}

function pick(box, asRange) {
  if (asRange && lastPicked) {
    const all = boxes();
    const [from, to] = [all.indexOf(lastPicked), all.indexOf(box)].sort((a, b) => a - b);
    for (const between of all.slice(from, to + 1)) between.checked = box.checked;
  }
  lastPicked = box;
  showSelection();
}

function shownList() {
  const { q, sort } = byId("selection").elements;
  return `${search.action}?${new URLSearchParams({ q: q.value, sort: sort.value, rows: Math.max(boxes().length, 30) })}`;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".hit input")) pick(target, event.shiftKey);
  else if (target.id === "everything") selectAll(target.checked);
  else if (target.closest("#select-all")) selectAll(true);
  else if (target.closest("#select-none")) selectAll(false);
  else if (target.closest("[data-dismiss]")) byId("change").replaceChildren();
  else if (target.closest(".hit-link") && !byId("chosen").hidden && !event.ctrlKey && !event.metaKey) {
    // While selecting, a tap that just misses the box must not leave the page.
    event.preventDefault();
    const box = target.closest(".hit").querySelector("input");
    box.checked = !box.checked;
    pick(box, event.shiftKey);
  } else if (target.closest(".hit a")) {
    // So that going back finds the same rows, and with them the same place.
    history.replaceState(history.state, "", shownList());
  }
});

document.addEventListener("change", ({ target }) => target.id === "sort" && search.requestSubmit());

document.addEventListener("keydown", (event) => {
  if (sheet.open || event.target.matches("select, input:not([type=checkbox])")) return;
  const row = event.target.closest(".hit");
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "/") search.elements.q.focus();
  else if (event.key === "Escape") selectAll(false);
  else if (command && event.key === "a" && byId("everything")) selectAll(true);
  else if (command && event.key === "z") document.querySelector("#change [data-undo]")?.click();
  else if (row && step) row[step]?.querySelector(`${event.target.localName}, button`)?.focus();
  else return;
  event.preventDefault();
});

document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target.id === "results") selectAll(false);
  else if (target.id === "change") {
    sheet.close();
    selectAll(false);
    // The button that had the focus has just gone.
    target.querySelector("[data-dismiss]").focus({ preventScroll: true });
  } else if (target === sheet) {
    if (!sheet.open) sheet.showModal();
    (sheet.querySelector("[aria-invalid], form input[type=text]") ?? byId("sheet-title")).focus();
  } else if (target.id === "branches" && detail.requestConfig.elt.localName === "button") target.focus();
  else if (everything && target.matches(".hit")) target.querySelector("input").checked = true;
  showSelection();
});

document.addEventListener("cards-changed", () => htmx.ajax("GET", shownList(), "#results"));

// A browser may tick boxes again on going back, without the rest of the selection.
addEventListener("pageshow", () => selectAll(false));
