// The note editor: fields, draft, preview and saving.
import { previewIn, refreshPreviews } from "../card-preview.js";
import { darkDevice } from "../card-rooms.js";
import { Field } from "./field.js";
import { MaskBoard } from "./masks.js";
import { escapeHtml } from "./markup.js";
import { Refusal, latestOnly, request, requestJson, upload } from "./server.js";
import { watchTags } from "./tags.js";
import { Toolbar } from "./toolbar.js";

const PREVIEW_DELAY_MS = 200;

/** A browser may refuse storage or run out of it; the editor then only loses its draft. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export async function fetchEditor(address) {
  const holder = Object.assign(document.createElement("template"), { innerHTML: await (await request(address)).text() });
  return document.adoptNode(holder.content.querySelector("[data-editor]"));
}

export class Editor {
  #saving = false;
  #uploads = new Set();
  #checked = null;
  // What was typed into fields that this note type lacks, in case the learner switches back.
  #surplus = [];

  constructor(element, { onSaved, quietDraft } = {}) {
    const state = JSON.parse(element.querySelector("script").textContent);
    Object.assign(this, { element, onSaved, media: state.media, draftKey: state.draft, texts: element.dataset });
    this.form = element.querySelector("form");
    this.inputs = this.form.elements;
    this.isNew = !this.inputs.note;
    this.lastCardNumber = state.last_card_number;
    this.frameAddress = element.dataset.frame;
    this.saved = { values: state.values, tags: this.inputs.tags.value, deck: this.inputs.deck.value };
    this.fields = Array.from(element.querySelectorAll("[data-field]"), (field) => new Field(field, this));
    this.current = this.fields.find((field) => !field.element.hidden) ?? this.fields[0];
    this.toolbar = new Toolbar(this.#find(".editor-tools"), this);
    this.masks = this.#find("[data-masks]") && new MaskBoard(this.#find("[data-masks]"), this);
    this.preview = previewIn(this.#find("[data-card-preview]"));
    this.refresh = latestOnly(PREVIEW_DELAY_MS, () => this.#fetchPreview(), (reply) => this.#showPreview(reply));
    watchTags(this.form, () => this.values);
    this.#listen();
    this.#restoreDraft(quietDraft);
  }

  get values() {
    return this.fields.map((field) => field.value);
  }

  changed() {
    const edits = this.#edits();
    const isBlank = this.isNew ? !edits.values.some(Boolean) : [...edits.values, edits.tags, edits.deck].every((edit) => edit === null);
    const draft = JSON.stringify({ ...edits, media: this.media, type: this.inputs.type?.value });
    withStorage((storage) => (isBlank ? storage.removeItem(this.draftKey) : storage.setItem(this.draftKey, draft)));
    this.complain("");
    this.refresh();
  }

  focused(field) {
    if (field !== this.current) this.preview.turnTo(field === this.fields[0] || this.masks ? "question" : "answer");
    this.current = field;
  }

  pressed(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") this.element.closest("dialog")?.close();
    if (!event.ctrlKey && !event.metaKey) return;
    if (event.key === "Enter") this.form.requestSubmit();
    else if (event.code === "KeyC" && event.shiftKey && !this.masks) this.toolbar.use(event.altKey ? "sameCloze" : "cloze");
    else return;
    event.preventDefault();
  }

  complain(message) {
    Object.assign(this.#find("[data-error]"), { textContent: message, hidden: !message });
  }

  /** Uploads a file and returns the name that it was given, or nothing if that failed. */
  async store(file) {
    const sending = upload(this.element.dataset.upload, file).catch((error) => this.#failed(error));
    this.#uploads.add(sending);
    this.#find("[data-uploading]").hidden = false;
    const stored = await sending;
    this.#uploads.delete(sending);
    this.#find("[data-uploading]").hidden = !this.#uploads.size;
    if (stored) this.media[stored.name] = stored.url;
    return stored?.name;
  }

  async attach(files) {
    const field = this.current;
    for (const file of files) {
      const isPicture = file.type.startsWith("image/");
      if (isPicture && this.masks && !this.fields[1].value) return this.masks.usePicture(file);
      const name = await this.store(file);
      if (name) field.insert(isPicture ? `<img src="${escapeHtml(name)}">` : `[sound:${escapeHtml(name)}]`);
    }
  }

  /** Replaces this editor with one for another note type, which takes over what was written. */
  async switchType(key) {
    const address = `${this.form.getAttribute("action")}?type=${encodeURIComponent(key)}`;
    const element = await fetchEditor(address).catch((error) => this.#failed(error));
    if (!element) return;
    const written = this.#edits();
    this.close();
    this.element.replaceWith(element);
    history.replaceState(null, "", address);
    refreshPreviews();
    window.htmx?.process(element);
    const editor = new Editor(element, { quietDraft: true });
    editor.#show(this.masks || editor.masks ? { ...written, values: editor.values } : written);
    editor.changed();
    return editor;
  }

  close() {
    this.toolbar.stopRecording();
  }

  #find(selector) {
    return this.element.querySelector(selector);
  }

  #listen() {
    const { tags, deck, type } = this.inputs;
    const chooser = this.#find("#note-deck");
    chooser.onchange = () => {
      deck.value = chooser.value;
      this.#find("[data-new-deck]").hidden = Boolean(chooser.value);
      if (!chooser.value) deck.focus();
      this.changed();
    };
    tags.oninput = deck.oninput = () => this.changed();
    if (type) type.onchange = async () => (await this.switchType(type.value))?.inputs.type.focus();
    this.#find("[data-discard]").onclick = () => this.#startFrom(this.saved);
    this.form.onkeydown = (event) => this.pressed(event);
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
    darkDevice.onchange = () => this.fields.forEach((field) => field.followTheme());
  }

  /** On a saved note, null stands for whatever was left alone, so that it is never written back. */
  #edits() {
    const edit = (now, before) => (this.isNew || now !== before ? now : null);
    return {
      values: [...this.values.map((value, index) => edit(value, this.saved.values[index])), ...this.#surplus],
      tags: edit(this.inputs.tags.value, this.saved.tags),
      deck: edit(this.inputs.deck.value, this.saved.deck),
    };
  }

  #restoreDraft(quietly) {
    const draft = withStorage((storage) => JSON.parse(storage.getItem(this.draftKey)));
    Object.assign(this.media, draft?.media);
    this.#show(draft ?? this.saved);
    this.#find("[data-restored]").hidden = !draft || Boolean(quietly);
    const wanted = draft?.type && !quietly && draft.type !== this.inputs.type.value;
    if (wanted && !new URLSearchParams(location.search).has("type")) this.switchType(draft.type);
    this.refresh();
  }

  #show({ values, tags, deck }) {
    this.fields.forEach((field, index) => (field.value = values[index] ?? this.saved.values[index]));
    if (values.length > this.fields.length) this.#surplus = values.slice(this.fields.length);
    this.inputs.tags.value = tags ?? this.saved.tags;
    this.inputs.deck.value = deck ?? this.saved.deck;
    const chooser = this.#find("#note-deck");
    chooser.value = this.inputs.deck.value;
    if (chooser.selectedIndex < 0) chooser.value = "";
    this.#find("[data-new-deck]").hidden = Boolean(chooser.value);
    this.masks?.load();
  }

  #startFrom(note) {
    this.#surplus = [];
    this.#show(note);
    this.#find("[data-restored]").hidden = true;
    this.changed();
    withStorage((storage) => storage.removeItem(this.draftKey));
  }

  #body({ values, tags, deck }) {
    const identity = ["type", "note", "layout", "guid"].map((name) => [name, this.inputs[name]?.value]);
    const fields = this.fields.map((_, index) => [`field-${index}`, values[index]]);
    return new URLSearchParams([...identity, ...fields, ["tags", tags], ["deck", deck]].filter(([, value]) => value != null));
  }

  async #fetchPreview() {
    const { values } = this;
    const body = this.#body({ values, tags: this.inputs.tags.value, deck: this.inputs.deck.value });
    if (values[0] !== this.#checked && !this.masks) body.set("check", "");
    return { ...(await requestJson(this.element.dataset.preview, body)), first: values[0] };
  }

  #showPreview({ cards, message, duplicate, first }) {
    if (!this.element.isConnected) return;
    this.preview.update(cards, message);
    this.form.dispatchEvent(new Event("note-changed", { bubbles: true }));
    if (duplicate === undefined) return;
    this.#checked = first;
    this.#find("[data-duplicate]").hidden = !duplicate;
    this.#find("[data-duplicate] a").href = duplicate;
  }

  async #save() {
    if (this.#saving) return;
    this.#saving = true;
    await Promise.all(this.#uploads);
    // A finished upload still has to be put into its field.
    await new Promise((resolve) => setTimeout(resolve));
    const sent = { values: this.values, tags: this.inputs.tags.value, deck: this.inputs.deck.value };
    const reply = await requestJson(this.form.getAttribute("action"), this.#body(this.#edits())).catch((error) => this.#failed(error));
    this.#saving = false;
    if (!reply) return;
    this.#find("[data-done]").textContent = reply.message;
    if (this.isNew) return this.#startNext(sent, reply);
    this.saved = sent;
    this.#find("[data-restored]").hidden = true;
    this.changed();
    this.onSaved?.();
  }

  #startNext(sent, { guid, edit, study }) {
    const links = this.#find("[data-links]");
    [links.children[0].href, links.children[1].href, links.hidden] = [edit, study, false];
    this.inputs.guid.value = guid;
    const values = sent.values.map((value, index) => ("sticky" in this.fields[index].element.dataset ? value : ""));
    this.#startFrom({ ...sent, values });
    this.fields.find((field) => !field.element.hidden && !field.value)?.focus();
  }

  #failed(error) {
    this.complain(error instanceof Refusal ? error.message : this.texts.unreachable);
  }
}
