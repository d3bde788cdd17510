// Paints a card into a frame's document. It runs in the page for a plain card, and inside the
// sandbox for a scripted one.
import { watchGestures } from "./card-gestures.js";
import { showComparison } from "./typed-answer.js";

const REMOTE = /^(https?:)?\/\//i;
const SELF_CONTAINED = /^(data:|blob:|#)/i;
const CSS_ADDRESS = /(@import\s*)?(?:url\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^()\s]*))\s*\)|["'](?<=@import\s*.)([^"'\n]*)["'])/gi;
const PICTURE = /\.(png|jpe?g|gif|webp|avif|svg)\b/i;
// These could navigate or open a connection, which no policy header prevents everywhere.
const UNWANTED = 'meta, base, iframe, frame, embed, link:not([rel="stylesheet" i])';
const SOURCES = { src: "img, audio, video, source, track, script", href: "link", poster: "video" };

/** How light a computed colour is, from 0 to 1, or null when it is transparent. */
function lightness(colour) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0, 0];
  return alpha < 0.5 ? null : (0.3 * red + 0.59 * green + 0.11 * blue) / 255;
}

export class CardView {
  #typed = "";

  constructor(view, emit) {
    // Kept from the start, because a card's named elements can shadow a document's properties.
    this.window = view;
    this.root = view.document.documentElement;
    this.body = view.document.body;
    this.stage = view.document.getElementById("qa");
    this.style = view.document.getElementById("note-type-style");
    this.create = view.document.createElement.bind(view.document);
    this.labels = { ...this.root.dataset };
    for (const name of Object.keys(this.labels)) delete this.root.dataset[name];
    this.body.addEventListener("click", (event) => this.#clicked(event, emit));
    watchGestures(view, emit);
  }

  /** `card.media` maps each file's name to an address that this document may load. */
  paint(card, side, look) {
    this.#typed = side === "answer" ? (this.#typingBox()?.value ?? this.#typed) : "";
    this.card = card;
    this.stage.replaceChildren();
    this.stage.className = "";
    const css = this.resolveCss(card.css);
    if (this.style.textContent !== css) this.style.textContent = css;
    this.stage.append(this.#prepare(card[side].html));
    this.setLook(look);
    this.window.scrollTo(0, 0);
  }

  /** Whatever needs the card's final layout. */
  settle(side, focus) {
    this.root.classList.toggle("too-wide", this.root.scrollWidth > this.root.clientWidth + 1);
    const top = this.stage.querySelector("#answer")?.getBoundingClientRect().top;
    const height = this.window.innerHeight;
    if (side === "answer" && top > 0.7 * height) this.window.scrollTo(0, top - 0.25 * height);
    if (focus) this.#typingBox()?.focus({ preventScroll: true });
  }

  get text() {
    return this.stage.innerText;
  }

  setLook({ night, textSize, touch }) {
    if (!this.card) return;
    const dark = night ? " nightMode night_mode" : "";
    this.root.className = `${night ? "night-mode" : ""}${touch ? " mobile" : ""}`;
    this.body.className = `card card${this.card.ordinal + 1}${dark}${this.card.native ? " native" : ""}`;
    this.stage.style.zoom = textSize / 100;
    if (night && this.card.native) this.#dropPastedColours();
  }

  /** Where to load a reference from, or undefined if it is missing or not allowed. */
  resolve(reference, isPicture) {
    const name = reference.trim().replace(/^\.\//, "").normalize("NFC");
    if (SELF_CONTAINED.test(name)) return name;
    if (!REMOTE.test(name)) return Object.hasOwn(this.card.media, name) ? this.card.media[name] : undefined;
    const allowed = isPicture && this.card.remote_images === "allowed";
    return allowed ? name.replace(REMOTE, "https://") : undefined;
  }

  resolveCss(css) {
    return css.replace(CSS_ADDRESS, (whole, imports = "", ...spellings) => {
      const reference = spellings.slice(0, 4).find((spelling) => spelling !== undefined);
      if (SELF_CONTAINED.test(reference) && !imports) return whole;
      const address = this.resolve(reference, !imports && PICTURE.test(reference));
      if (imports && !address) return "@unavailable ";
      return `${imports} url("${(address ?? "data:,").replaceAll('"', "%22")}")`;
    });
  }

  resolveSources(parent) {
    for (const [attribute, selector] of Object.entries(SOURCES)) {
      for (const element of parent.querySelectorAll(`:is(${selector})[${attribute}]`)) {
        const reference = element.getAttribute(attribute);
        const address = this.resolve(reference, element.localName === "img");
        element.removeAttribute("srcset");
        if (address) element.setAttribute(attribute, address);
        else if (element.localName === "img" && reference) element.replaceWith(this.#absent(reference));
        else element.removeAttribute(attribute);
      }
    }
  }

  #prepare(html) {
    const template = this.create("template");
    template.innerHTML = html;
    const all = (selector) => template.content.querySelectorAll(selector);
    for (const element of all(UNWANTED)) element.remove();
    for (const object of all("object[data]")) {
      const picture = template.content.ownerDocument.createElement("img");
      picture.setAttribute("src", object.getAttribute("data"));
      object.replaceWith(picture);
    }
    this.resolveSources(template.content);
    for (const style of all("style")) style.textContent = this.resolveCss(style.textContent);
    for (const element of all('[style*="url(" i]')) {
      element.setAttribute("style", this.resolveCss(element.getAttribute("style")));
    }
    for (const button of all("[data-play]")) button.setAttribute("aria-label", this.labels.play);
    for (const button of all("[data-toggle-masks]")) button.textContent = this.labels.toggle;
    for (const box of all("[data-typed]")) box.ariaLabel = box.placeholder = this.labels.type;
    for (const result of this.card.typed ? all("[data-typed-result]") : []) {
      showComparison(result, this.#typed, this.card.typed, this.labels);
    }
    return template.content;
  }

  #absent(reference) {
    const textContent = REMOTE.test(reference) ? this.labels.remote : `${this.labels.missing}: ${reference}`;
    return Object.assign(this.create("span"), { className: "absent-media", textContent });
  }

  #typingBox() {
    return this.stage.querySelector("input#typeans");
  }

  /** Text pasted from the web brings its page's black on white, which is unreadable at night. */
  #dropPastedColours() {
    const painted = [...this.stage.querySelectorAll('[style*="color"], [style*="background"], font[color]')];
    const colours = painted.map((element) => {
      const { color, backgroundColor } = this.window.getComputedStyle(element);
      return [element, lightness(color), lightness(backgroundColor), color];
    });
    for (const [element, text, ground, colour] of colours) {
      if (element.closest(".occlusion")) continue;
      if (ground > 0.93) element.style.backgroundColor = "transparent";
      if (ground > 0.5 && ground <= 0.93) {
        element.dataset.highlighted = "";
        element.style.color = text > 0.6 ? "#202623" : colour;
      } else if (text < 0.45 && !element.closest("[data-highlighted]")) {
        element.style.color = `color-mix(in oklab, ${colour} ${text < 0.25 ? 25 : 50}%, white)`;
      }
    }
  }

  #clicked(event, emit) {
    const control = event.target.closest("[data-play], [data-hint], [data-toggle-masks], a, area");
    if (!control) return;
    const followed = !event.defaultPrevented;
    const address = control.getAttribute("href") ?? "";
    if (!/^javascript:/i.test(address)) event.preventDefault();
    if (control.matches("[data-play]")) emit("play", control.dataset.play);
    else if (control.matches("[data-toggle-masks]")) this.stage.classList.toggle("unmasked");
    else if (control.matches("[data-hint]")) {
      control.style.display = "none";
      // A hint inside a paragraph ends that paragraph, and so follows it instead of the link.
      const hint = control.nextElementSibling ?? control.parentElement.nextElementSibling;
      hint.style.display = "block";
    } else if (followed && /^https?:\/\//i.test(address)) emit("link", address);
  }
}
