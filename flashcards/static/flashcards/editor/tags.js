// The chips under the tag box: suggestions for the note, or completions of the word being typed.
import { latestOnly, request } from "./server.js";

const DELAY_MS = 80;

export function watchTags(form, fieldValues) {
  const input = form.elements.tags;
  const chips = form.querySelector("[data-tag-chips]");
  const words = () => input.value.split(/\s+/).filter(Boolean);
  // Whether the box's last word is still being typed, and not a tag that was there already.
  let typing = false;
  let shown = { body: null, typed: "", html: null };
  let dismissed = { guid: null, names: [] };
  const typedWord = () => (typing ? input.value.split(/\s/).at(-1) : "");
  const chosenTags = () => words().slice(0, typedWord() ? -1 : undefined);

  function question() {
    const { note, guid, deck } = form.elements;
    if (dismissed.guid !== guid?.value) [dismissed, typing] = [{ guid: guid?.value, names: [] }, false];
    const about = { note: note?.value ?? "", deck: deck.value, tags: chosenTags().join(" "), typed: typedWord(), without: dismissed.names.join(" ") };
    return new URLSearchParams([...Object.entries(about), ...fieldValues().map((value) => ["field", value])]);
  }

  async function ask() {
    const body = question();
    if (`${body}` === shown.body) return shown;
    return { body: `${body}`, typed: body.get("typed"), html: await (await request(chips.dataset.tagChips, body)).text() };
  }

  function show(reply) {
    if (reply.html !== shown.html) {
      const hadFocus = chips.contains(document.activeElement);
      chips.innerHTML = reply.html;
      if (hadFocus) (chips.querySelector("button") ?? input).focus({ preventScroll: true });
    }
    shown = reply;
  }

  const refresh = latestOnly(DELAY_MS, ask, show);

  function add({ addTag, replaces }) {
    // A chip from before the word was typed completes it too, if it fits.
    const completes = Boolean(typedWord() && (shown.typed || addTag.toLowerCase().includes(typedWord().toLowerCase())));
    const kept = (completes ? chosenTags() : words()).filter((tag) => tag !== replaces);
    input.value = `${[...new Set([...kept, addTag])].join(" ")} `;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    if (completes) input.focus();
  }

  function dismiss({ dismissTag, kind }) {
    dismissed.names.push(dismissTag);
    const body = question();
    body.set("dismiss", dismissTag);
    body.set("kind", kind);
    // Without the server, the tag is still hidden for this note.
    request(chips.dataset.tagChips, body).catch(() => {});
    refresh();
  }

  input.addEventListener("input", () => {
    typing = input.selectionStart === input.value.length;
    refresh();
  });
  // Writing in a field ends the word in the tag box.
  form.addEventListener("note-changed", () => {
    typing &&= document.activeElement === input || chips.contains(document.activeElement);
    refresh();
  });
  chips.addEventListener("click", ({ target }) => {
    const { dataset } = target.closest("button") ?? {};
    if (dataset?.addTag) add(dataset);
    else if (dataset?.dismissTag) dismiss(dataset);
  });
}
