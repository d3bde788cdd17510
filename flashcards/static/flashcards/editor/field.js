// One field of a note. Its textarea holds the HTML; a frame without scripts edits it as rich text.
import { isNight, openPlainFrame } from "../card-rooms.js";
import { escapeHtml, forEditing, fromEditing, simplified, survivesEditing } from "./markup.js";

const SOURCE_TAGS = { bold: "b", italic: "i", underline: "u", subscript: "sub", superscript: "sup" };

export class Field {
  #value = "";
  #original = "";
  #area = null;

  /** `editor` has `media`, `frameAddress`, `changed()`, `focused(field)`, `pressed(event)` and `attach(files)`. */
  constructor(element, editor) {
    this.editor = editor;
    this.element = element;
    this.textarea = element.querySelector("textarea");
    this.frame = Object.assign(document.createElement("iframe"), { className: "editor-box", hidden: true });
    this.frame.title = element.querySelector("label").textContent;
    this.textarea.addEventListener("input", () => this.#edited(this.textarea.value));
    this.textarea.addEventListener("focus", () => editor.focused(this));
    this.textarea.addEventListener("paste", (event) => this.#received(event, event.clipboardData));
    element.querySelector("label").addEventListener("click", () => this.focus());
    this.ready = element.hidden ? Promise.resolve() : this.#openFrame();
  }

  /** Exactly what was set, until the learner edits it. */
  get value() {
    return this.#value;
  }

  set value(html) {
    this.#value = this.#original = this.textarea.value = html;
    this.showRichText(true);
  }

  get isRichText() {
    return !this.frame.hidden;
  }

  /** Returns whether the field is now shown as asked. */
  showRichText(wanted) {
    const rich = wanted && this.#area !== null && survivesEditing(this.#page, this.#value);
    if (rich) this.#area.replaceChildren(forEditing(this.#page, this.#value, this.editor.media).content);
    else this.textarea.value = this.#value;
    this.#original = this.#value;
    this.frame.hidden = !rich;
    this.textarea.hidden = rich;
    this.#fit();
    return rich === wanted;
  }

  focus() {
    if (!this.isRichText) return this.textarea.focus();
    this.frame.contentWindow.focus();
    this.#area.focus();
  }

  /** Puts the cursor at the end, short of the text `ending`. */
  focusBefore(ending) {
    this.focus();
    if (!this.isRichText) return;
    this.#page.getSelection().selectAllChildren(this.#area);
    this.#page.getSelection().collapseToEnd();
    this.#stepBackOver(ending);
  }

  followTheme() {
    this.#area?.closest("html").classList.toggle("night-mode", isNight());
  }

  format(command) {
    this.focus();
    if (this.isRichText) this.#page.execCommand(command);
    else if (SOURCE_TAGS[command]) this.wrap(`<${SOURCE_TAGS[command]}>`, `</${SOURCE_TAGS[command]}>`);
  }

  insert(html) {
    this.focus();
    if (!this.isRichText) return document.execCommand("insertText", false, html);
    this.#page.execCommand("insertHTML", false, forEditing(this.#page, html, this.editor.media).innerHTML);
  }

  /** Puts text on both sides of the selection. With nothing selected, the cursor ends up between. */
  wrap(before, after) {
    this.focus();
    if (!this.isRichText) {
      const { selectionStart: start, selectionEnd: end, value } = this.textarea;
      this.insert(before + value.slice(start, end) + after);
      if (start === end) this.textarea.setSelectionRange(start + before.length, start + before.length);
      return;
    }
    const selection = this.#page.getSelection();
    const range = selection.getRangeAt(0).cloneRange();
    // A double tap also selects the space after a word.
    while (!range.collapsed && /\s/.test(range.endContainer.data?.[range.endOffset - 1] ?? "")) {
      range.setEnd(range.endContainer, range.endOffset - 1);
    }
    const type = (text) => this.#page.execCommand("insertText", false, text);
    if (range.collapsed) {
      type(before + after);
      return this.#stepBackOver(after);
    }
    const { startContainer, startOffset, endContainer, endOffset } = range;
    selection.collapse(endContainer, endOffset);
    type(after);
    const end = selection.getRangeAt(0).cloneRange();
    selection.collapse(startContainer, startOffset);
    type(before);
    selection.collapse(end.endContainer, end.endOffset);
  }

  #stepBackOver(text) {
    for (const _ of text) this.#page.getSelection().modify("move", "backward", "character");
  }

  get #page() {
    return this.#area.ownerDocument;
  }

  /** If the frame cannot load, the field stays a textarea. */
  async #openFrame() {
    const place = (frame) => this.textarea.before(frame);
    const page = await openPlainFrame(this.frame, this.editor.frameAddress, place).catch(() => null);
    if (!page) return;
    const area = (this.#area = page.getElementById("qa"));
    page.documentElement.className = "editing";
    Object.assign(area, { contentEditable: "true", dir: this.textarea.dir, role: "textbox" });
    Object.assign(area, { ariaLabel: this.frame.title, ariaMultiLine: "true", ariaPlaceholder: this.textarea.placeholder });
    area.addEventListener("input", () => this.#edited(fromEditing(area, this.#original)));
    area.addEventListener("focus", () => this.editor.focused(this));
    for (const type of ["focus", "blur"]) {
      area.addEventListener(type, () => this.frame.classList.toggle("focused", type === "focus"));
    }
    area.addEventListener("keydown", (event) => this.editor.pressed(event));
    area.addEventListener("beforeinput", (event) => this.#breakLine(event));
    area.addEventListener("paste", (event) => this.#received(event, event.clipboardData));
    area.addEventListener("drop", (event) => event.dataTransfer.files.length && this.#received(event, event.dataTransfer));
    area.addEventListener("load", () => this.#fit(), true);
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.element);
    this.followTheme();
    const typing = document.activeElement === this.textarea;
    if (!typing || !this.#value) this.showRichText(true);
    if (typing) this.focus();
  }

  #edited(html) {
    this.#value = html;
    if (this.isRichText) this.textarea.value = html;
    this.#fit();
    this.editor.changed();
  }

  #fit() {
    if (this.isRichText) this.frame.style.height = `${this.#area.offsetHeight}px`;
  }

  /** A new <div> for each line would cut a cloze deletion or a formula in two. */
  #breakLine(event) {
    const { anchorNode } = this.#page.getSelection();
    if (event.inputType !== "insertParagraph" || (anchorNode.closest ? anchorNode : anchorNode.parentElement).closest("li")) return;
    event.preventDefault();
    this.#page.execCommand("insertLineBreak");
  }

  #received(event, transfer) {
    const [html, text] = [transfer.getData("text/html"), transfer.getData("text/plain")];
    // Office programs put a picture of the copied text beside the text itself.
    const isFiles = transfer.files.length && !(html && text.trim());
    if (!isFiles && !this.isRichText) return;
    event.preventDefault();
    this.editor.focused(this);
    if (isFiles) this.editor.attach([...transfer.files]);
    else this.insert(html ? simplified(this.#page, html) : escapeHtml(text).replace(/\r?\n/g, "<br>"));
  }
}
