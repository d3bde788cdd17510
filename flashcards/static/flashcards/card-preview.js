// Shows both sides of a note's cards outside study. It starts by itself, also after an htmx swap.
import { CardFrame } from "./card-frame.js";

const previews = new Map();

class CardPreview {
  #cards = [];
  #side = "question";

  constructor(element) {
    this.element = element;
    this.chooser = element.querySelector("select");
    this.buttons = element.querySelectorAll("[data-side]");
    const flip = () => this.turnTo(this.#side === "question" ? "answer" : "question");
    this.frame = new CardFrame(element.querySelector("[data-card-frame]"), { onTap: flip, onFlip: flip });
    this.chooser.onchange = () => this.#show();
    for (const button of this.buttons) button.onclick = () => this.turnTo(button.dataset.side);
    this.update(JSON.parse(element.querySelector("script").textContent) || []);
  }

  /** `message` stands in for the cards when there are none. */
  update(cards, message = "") {
    const chosen = Math.max(0, Math.min(this.chooser.selectedIndex, cards.length - 1));
    const label = (card) => `${this.chooser.dataset.label} ${card.ordinal + 1}`;
    this.#cards = cards;
    this.chooser.replaceChildren(...cards.map((card) => new Option(label(card))));
    Object.assign(this.chooser, { selectedIndex: chosen, hidden: cards.length < 2 });
    const note = this.element.querySelector(".card-preview-note");
    Object.assign(note, { textContent: message, hidden: cards.length > 0 });
    this.#show();
  }

  turnTo(side) {
    if (side === this.#side) return;
    this.#side = side;
    for (const button of this.buttons) button.ariaPressed = button.dataset.side === side;
    this.#show();
  }

  #show() {
    const card = this.#cards[this.chooser.selectedIndex];
    if (card) this.frame.show(card, this.#side, { play: false, focus: false });
  }
}

export function previewIn(element) {
  if (!previews.has(element)) previews.set(element, new CardPreview(element));
  return previews.get(element);
}

/** Starts the previews that are new to the page, and ends those that have left it. */
export function refreshPreviews() {
  for (const [element, preview] of previews) {
    if (element.isConnected) continue;
    preview.frame.destroy();
    previews.delete(element);
  }
  document.querySelectorAll("[data-card-preview]").forEach(previewIn);
}

refreshPreviews();
document.addEventListener("htmx:afterSettle", refreshPreviews);
