// Drawing masks over a picture by touch, mouse or keyboard. A mask keeps its number, and so its card.
import { escapeHtml } from "./markup.js";
import { outlineOf, readShapes, writeShapes } from "./shapes.js";

const SMALLEST = 0.015;
const KEY_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class MaskBoard {
  #shapes = [];
  #selected = null;
  #kind = "rect";
  #history = [];
  #highestNumber = 0;

  constructor(element, editor) {
    this.element = element;
    this.editor = editor;
    [this.masksField, this.pictureField] = editor.fields;
    this.surface = element.querySelector(".mask-board > div");
    this.coverAll = element.querySelector("[data-cover-all]");
    this.picker = element.querySelector("[type=file]");
    this.picker.onchange = () => this.usePicture(this.picker.files[0]);
    this.coverAll.onchange = () => {
      for (const shape of this.#shapes) this.#alter(shape, { properties: { ...shape.properties, ...this.#cover() } });
      this.#commit();
    };
    element.addEventListener("click", ({ target }) => this.#clicked(target));
    this.surface.addEventListener("pointerdown", (event) => event.isPrimary && this.#drag(event));
    this.surface.addEventListener("keydown", (event) => this.#pressed(event));
  }

  /** Shows what the fields hold. */
  load() {
    const [, ...spellings] = /<img\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/i.exec(this.pictureField.value) ?? [];
    const address = this.editor.media[spellings.find(Boolean)?.replaceAll("&amp;", "&")];
    this.element.querySelector("[data-no-picture]").hidden = Boolean(address);
    this.element.querySelector("[data-board]").hidden = !address;
    if (address) this.element.querySelector("img").src = address;
    this.#shapes = readShapes(this.masksField.value);
    this.#selected = null;
    if (this.#shapes.length) this.coverAll.checked = this.#shapes.some(({ properties }) => properties.oi === "1");
    const numbers = this.#shapes.flatMap(({ number }) => number.split(",").map(Number));
    // A saved note never reuses a number: the new mask would inherit the old one's progress.
    this.#highestNumber = Math.max(this.editor.isNew ? 0 : this.#highestNumber, this.editor.lastCardNumber, ...numbers);
    this.#draw();
  }

  async usePicture(file) {
    const name = file && (await this.editor.store(file));
    this.picker.value = "";
    if (!name) return;
    this.pictureField.value = `<img src="${escapeHtml(name)}">`;
    this.load();
    this.editor.changed();
  }

  #cover() {
    return { oi: this.coverAll.checked ? "1" : undefined };
  }

  #add(kind, box) {
    this.#selected = { kind, number: String(this.#highestNumber + 1), properties: this.#cover(), ...box };
    this.#shapes.push(this.#selected);
  }

  #alter(shape, changes) {
    Object.assign(shape, changes, { source: undefined });
  }

  #move(shape, from, across, down, resizes) {
    const { left, top, width, height } = from;
    this.#alter(
      shape,
      resizes
        ? { width: clamp(width + across, SMALLEST, 1 - left), height: clamp(height + down, SMALLEST, 1 - top) }
        : { left: clamp(left + across, 0, 1 - width), top: clamp(top + down, 0, 1 - height) },
    );
  }

  #commit() {
    const written = writeShapes(this.#shapes);
    this.#highestNumber = Math.max(this.#highestNumber, ...this.#shapes.map(({ number }) => parseInt(number)));
    this.#draw();
    if (written === writeShapes(readShapes(this.masksField.value))) return;
    this.#history.push(this.masksField.value);
    this.masksField.value = written;
    this.editor.changed();
  }

  #clicked(target) {
    const { shape, action } = target.closest("button")?.dataset ?? {};
    if (shape) this.#kind = shape;
    for (const chip of this.element.querySelectorAll("[data-shape]")) chip.ariaPressed = chip.dataset.shape === this.#kind;
    if (action === "choose") this.picker.click();
    if (action === "undo" && this.#history.length) {
      this.masksField.value = this.#history.pop();
      this.load();
      this.editor.changed();
    }
    if (action === "add") this.#add(this.#kind === "ellipse" ? "ellipse" : "rect", { left: 0.4, top: 0.42, width: 0.2, height: 0.16 });
    if (action === "join") this.#alter(this.#selected, { number: this.#shapes[this.#shapes.indexOf(this.#selected) - 1].number });
    if (action === "remove") this.#remove();
    if (["add", "join", "remove"].includes(action)) this.#commit();
    if (action === "add") this.surface.lastChild.focus();
  }

  #remove() {
    this.#shapes = this.#shapes.filter((shape) => shape !== this.#selected);
    this.#selected = this.#shapes.at(-1) ?? null;
  }

  #pressed(event) {
    const arrow = ARROWS[event.key];
    if (!this.#selected || !(arrow || ["Delete", "Backspace"].includes(event.key))) return;
    event.preventDefault();
    if (arrow) this.#move(this.#selected, this.#selected, arrow[0] * KEY_STEP, arrow[1] * KEY_STEP, event.shiftKey);
    else this.#remove();
    this.#commit();
  }

  #drag(down) {
    const box = this.surface.getBoundingClientRect();
    const at = ({ clientX, clientY }) => [clamp((clientX - box.left) / box.width, 0, 1), clamp((clientY - box.top) / box.height, 0, 1)];
    const path = [at(down)];
    const held = this.#shapes[[...this.surface.children].indexOf(down.target.closest(".drawn"))];
    const from = { ...held };
    if (held) this.#selected = held;
    else this.#add(this.#kind, outlineOf(path));
    const shape = this.#selected;
    this.surface.setPointerCapture(down.pointerId);
    this.surface.onpointermove = (event) => {
      const [x, y] = at(event);
      if (!event.isPrimary) return;
      if (Math.hypot(x - path.at(-1)[0], y - path.at(-1)[1]) > SMALLEST) path.push([x, y]);
      if (path.length === 1) return;
      if (held) this.#move(shape, from, x - path[0][0], y - path[0][1], down.target.localName === "i");
      else this.#alter(shape, outlineOf(shape.kind === "polygon" ? path : [path[0], [x, y]]));
      this.#draw();
    };
    this.surface.onlostpointercapture = ({ target }) => {
      if (target !== this.surface) return;
      this.surface.onpointermove = this.surface.onlostpointercapture = null;
      if (!held && Math.min(shape.width, shape.height) < SMALLEST) {
        this.#shapes.pop();
        this.#selected = null;
      }
      this.#commit();
      this.surface.children[this.#shapes.indexOf(this.#selected)]?.focus({ preventScroll: true });
    };
  }

  #draw() {
    const { children } = this.surface;
    while (children.length > this.#shapes.length) this.surface.lastChild.remove();
    this.#shapes.forEach((shape, index) => {
      const button = children[index] ?? this.surface.appendChild(this.#newButton(index));
      Object.assign(button, { className: `drawn ${shape.kind}`, ariaPressed: shape === this.#selected });
      button.ariaLabel = `${this.element.dataset.label} ${shape.number}`;
      button.firstChild.data = shape.kind === "text" ? shape.properties.text.replace(/\\(.)/g, "$1") : shape.number;
      for (const side of ["left", "top", "width", "height"]) button.style[side] = `${100 * shape[side]}%`;
      button.style.rotate = `${shape.turn ?? 0}turn`;
      const corners = shape.kind === "polygon" && shape.points.map(([x, y]) => `${100 * x}% ${100 * y}%`);
      button.style.setProperty("--outline", corners ? `polygon(${corners})` : "none");
    });
    const enabled = { remove: this.#selected, join: this.#shapes.indexOf(this.#selected) > 0 };
    for (const [action, able] of Object.entries(enabled)) this.element.querySelector(`[data-action=${action}]`).disabled = !able;
  }

  #newButton(index) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append("", document.createElement("i"));
    button.onfocus = () => {
      this.#selected = this.#shapes[index];
      this.#draw();
    };
    return button;
  }
}
