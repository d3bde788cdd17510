// The tag box: completes the word being typed, and takes tags from any chip marked data-add-tag.
import { latestOnly, requestJson } from "./server.js";

export function watchTags(form, address) {
  const input = form.elements.tags;
  const completions = form.querySelector("[data-completions]");
  const lastWord = () => input.value.split(/\s/).at(-1);
  const chip = (tag) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "chip", textContent: tag });
    button.dataset.addTag = tag;
    return button;
  };
  const complete = async () => (lastWord() ? (await requestJson(`${address}?q=${encodeURIComponent(lastWord())}`)).tags : []);
  input.addEventListener("input", latestOnly(120, complete, (tags) => completions.replaceChildren(...tags.map(chip))));

  form.addEventListener("click", ({ target }) => {
    const chosen = target.closest("[data-add-tag]");
    if (!chosen) return;
    const completes = completions.contains(chosen);
    const kept = completes ? input.value.replace(/\S*$/, "") : input.value;
    input.value = `${[...new Set([...kept.split(/\s+/), chosen.dataset.addTag])].join(" ").trim().replace(/ +/g, " ")} `;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    if (completes) input.focus();
  });
}
