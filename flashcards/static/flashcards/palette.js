// The command palette's list and keys. Loaded when it is first opened.
import { toast } from "./site.js";

const dialog = document.getElementById("palette");
const input = dialog.querySelector("input");
const list = document.getElementById("palette-options");
let chosen = 0;
let listedFor = null;
let fetching;

function choose(index) {
  const options = [...list.children];
  if (!options.length) return;
  chosen = (index + options.length) % options.length;
  for (const option of options) option.ariaSelected = option === options[chosen];
  input.setAttribute("aria-activedescendant", options[chosen].id);
  options[chosen].scrollIntoView({ block: "nearest" });
}

export async function refresh() {
  fetching?.abort();
  fetching = new AbortController();
  const command = input.value;
  try {
    const address = `${dialog.dataset.options}?${new URLSearchParams({ command })}`;
    const response = await fetch(address, { signal: fetching.signal });
    // They have been signed out.
    if (response.redirected) return location.reload();
    if (!response.ok) throw new Error(response.statusText);
    list.innerHTML = await response.text();
    listedFor = command;
    choose(0);
  } catch (error) {
    if (error.name === "AbortError") return;
    listedFor = null;
    dialog.close();
    toast(document.getElementById("toasts").dataset.unreachable);
  }
}

input.addEventListener("input", refresh);
input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing) return;
  event.preventDefault();
  choose(chosen + step);
});
input.form.addEventListener("submit", (event) => {
  // A list that is behind the typing leaves the choice to the server.
  if (listedFor !== input.value) return;
  event.preventDefault();
  list.children[chosen].click();
});
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("close", () => input.form.reset());
