// Shows cards, which are strangers' HTML, where they can reach neither the site nor the network.
import { PlainRoom, ScriptedRoom, darkDevice, isNight } from "./card-rooms.js";
import { SoundPlayer, isVideo } from "./card-sounds.js";

const FILES_KEPT = 80;
const SPARE_DELAY_MS = 120;
const USES_JQUERY = /\$[(.]|jQuery|<script[^<>]*\ssrc/;
const FLIP_OR_GRADE_KEYS = [" ", "Enter", "1", "2", "3", "4"];

const usesJquery = (card) => USES_JQUERY.test(card.question.html + card.answer.html);

/**
 * Takes over the element of `card_frame.html`. The callbacks are all optional: `onTap()`,
 * `onDrag(pixels)`, `onSwipe("left" | "right")`, `onKey({key, code, ctrlKey, …})`, `onFlip()`
 * and `onGrade(1 to 4)`. A scripted card can forge any of them, so they may only flip or grade.
 */
export class CardFrame {
  #element;
  #callbacks;
  #player;
  #textSize;
  #rooms = new Map();
  #files = new Map();
  #allowedDecks = new Set();
  #listening = new AbortController();
  #room = null;
  #card = null;
  #side = null;
  #turn = 0;

  constructor(element, callbacks = {}) {
    this.#element = element;
    this.#callbacks = callbacks;
    this.#textSize = Number(element.dataset.textSize);
    this.#player = new SoundPlayer(element.querySelector("video"), (...problem) => this.#notify(...problem));
    const { signal } = this.#listening;
    element.querySelector("[data-allow-remote]").onclick = () => this.#allowRemoteImages();
    element.querySelector("[data-replay]").onclick = () => this.replay();
    darkDevice.addEventListener("change", () => this.#repaint(), { signal });
    document.addEventListener("keydown", (event) => this.#forwardKey(event), { signal });
    this.#waitingRoom({ scripted: false });
  }

  /** Gets frames and media ready for the next few cards. */
  preload(cards) {
    for (const card of cards.map((card) => this.#asAllowed(card))) {
      const sounds = [...card.question.sounds, ...card.answer.sounds].map(({ name }) => name);
      for (const [name, address] of Object.entries(card.media)) {
        if (card.scripted || (sounds.includes(name) && !isVideo(name))) this.#fetch(address);
        else if (/\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name)) new Image().src = address;
      }
      setTimeout(() => this.#prepare(card), SPARE_DELAY_MS);
    }
  }

  /** Call it inside the tap, so that sound may start. Resolves once the side is in the frame. */
  async show(given, side, { play = true, focus = true } = {}) {
    const card = this.#asAllowed(given);
    const turn = ++this.#turn;
    const flips = side === "answer" && this.#room?.card?.id === card.id && this.#room.card.question.html === card.question.html;
    const room = flips && this.#room.kind === this.#kind(card) ? this.#room : this.#takeRoom(card);
    Object.assign(room, { card });
    [this.#card, this.#side] = [card, side];
    this.#notify(null);
    this.#notice("remote").hidden = card.remote_images !== "blocked" || !card.deck_id;
    if (play) this.#play(card[side].sounds);
    else this.stop();

    // The last card must not stand in for this one while a frame is still opening.
    if (!room.isOpen && this.#room) this.#room.frame.inert = true;
    const scene = { card, side, look: this.#look(), focus };
    if (card.scripted) scene.files = await this.#supply(room, card);
    if (!room.isOpen && !(await this.#opened(room))) return;
    if (turn !== this.#turn) return room === this.#room || room.close?.();
    const previous = this.#room;
    const hadFocus = previous?.frame === document.activeElement;
    this.#room = room;
    room.frame.inert = false;
    if (card.scripted) await room.paint(scene);
    else room.paint(scene);
    // Keys must not go on reaching a frame that has gone, or a card that can swallow them.
    if (hadFocus && (previous !== room || card.scripted) && !(card.typed && side === "question")) this.#takeFocus();
    if (previous && previous !== this.#room) this.#leave(previous);
  }

  /** Plays the side's sounds again; an answer without any plays the question's. */
  replay() {
    if (!this.#card) return;
    const { sounds } = this.#card[this.#side];
    this.#notify(null);
    this.#play(sounds.length ? sounds : this.#card.question.sounds);
  }

  /** The words on the side that is showing, for a screen reader. */
  get text() {
    return this.#room?.text ?? "";
  }

  stop() {
    this.#player.stop();
  }

  setTextSize(percent) {
    this.#textSize = percent;
    this.#room?.setLook(this.#look());
  }

  destroy() {
    this.stop();
    this.#listening.abort();
    this.#element.querySelector(".card-frame-stage").replaceChildren();
    for (const { address } of this.#files.values()) URL.revokeObjectURL(address);
  }

  #look() {
    return { night: isNight(), textSize: this.#textSize, touch: matchMedia("(pointer: coarse)").matches };
  }

  #repaint() {
    if (this.#card) this.show(this.#card, this.#side, { play: false, focus: false });
  }

  #asAllowed(card) {
    const allowed = card.remote_images === "blocked" && this.#allowedDecks.has(card.deck_id);
    return allowed ? { ...card, remote_images: "allowed" } : card;
  }

  #kind({ scripted, remote_images }) {
    return `${scripted} ${remote_images === "allowed"}`;
  }

  #waitingRoom(card) {
    const kind = this.#kind(card);
    if (!this.#rooms.has(kind)) {
      const { title, plain, scripted } = this.#element.dataset;
      const options = { title, address: card.scripted ? scripted : plain, remote: card.remote_images === "allowed" };
      const stage = this.#element.querySelector(".card-frame-stage");
      const Room = card.scripted ? ScriptedRoom : PlainRoom;
      const room = new Room(stage, options, (type, detail) => this.#heard(room, type, detail));
      room.ready.catch(() => {
        this.#rooms.delete(kind);
        room.frame.remove();
      });
      this.#rooms.set(kind, Object.assign(room, { kind }));
    }
    return this.#rooms.get(kind);
  }

  #takeRoom(card) {
    const room = this.#waitingRoom(card);
    if (card.scripted) {
      this.#rooms.delete(room.kind);
      setTimeout(() => this.#prepare(card), SPARE_DELAY_MS);
    }
    return room;
  }

  #prepare(card) {
    if (this.#listening.signal.aborted) return;
    const room = this.#waitingRoom(card);
    if (card.scripted) this.#supply(room, card);
  }

  async #opened(room) {
    try {
      await room.ready;
      return true;
    } catch {
      this.#notify("unreachable");
      return false;
    }
  }

  #leave(room) {
    room.frame.inert = true;
    room.card = null;
    if (room.close) room.close();
    else room.view.stage.replaceChildren();
  }

  #takeFocus() {
    this.#element.tabIndex = -1;
    this.#element.focus({ preventScroll: true });
  }

  /** Sends a sandbox the library that its card needs, and returns the card's media as Blobs. */
  async #supply(room, card) {
    if (usesJquery(card)) {
      room.library ??= this.#fetch(this.#element.dataset.jquery).blob.then(async (file) => {
        if (file) room.send("library", await file.text());
      });
    }
    const named = Object.entries(card.media).map(async ([name, address]) => [name, await this.#fetch(address).blob]);
    const [files] = await Promise.all([Promise.all(named), room.library]);
    return Object.fromEntries(files.filter(([, file]) => file));
  }

  #fetch(address) {
    const file = this.#files.get(address) ?? {};
    file.blob ??= fetch(address, { redirect: "error" })
      .then((response) => (response.ok ? response.blob() : Promise.reject()))
      .then((blob) => (file.loaded = blob))
      .catch(() => void this.#files.delete(address));
    this.#files.delete(address);
    this.#files.set(address, file);
    if (this.#files.size > FILES_KEPT) {
      const [[oldest, { address: held }]] = this.#files;
      URL.revokeObjectURL(held);
      this.#files.delete(oldest);
    }
    return file;
  }

  #play(sounds) {
    const { media } = this.#card;
    this.#player.play(sounds, (name) => {
      const file = this.#files.get(media[name]);
      if (!file?.loaded?.type.startsWith("audio/")) return Object.hasOwn(media, name) && media[name];
      return (file.address ??= URL.createObjectURL(file.loaded));
    });
  }

  #heard(room, type, detail) {
    // A card that has been answered has no say over the next one.
    if (room !== this.#room || room.card !== this.#card) return;
    const { onTap, onDrag, onSwipe, onKey, onFlip, onGrade } = this.#callbacks;
    const { scripted } = this.#card;
    if (type === "tap" && scripted) this.#takeFocus();
    const actions = new Map([
      ["tap", () => onTap?.()],
      ["drag", () => Number.isFinite(detail) && onDrag?.(detail)],
      ["swipe", () => ["left", "right"].includes(detail) && onSwipe?.(detail)],
      ["key", () => this.#pressed(detail, scripted, onKey)],
      ["flip", () => this.#side === "question" && onFlip?.()],
      ["grade", () => this.#side === "answer" && [1, 2, 3, 4].includes(detail) && onGrade?.(detail)],
      ["play", () => this.#playOne(String(detail))],
      ["link", () => this.#followLink(String(detail), scripted)],
    ]);
    actions.get(type)?.();
  }

  #pressed(event, scripted, onKey) {
    if (!scripted) onKey?.(event);
    else if (FLIP_OR_GRADE_KEYS.includes(event?.key)) onKey?.({ key: event.key, repeat: Boolean(event.repeat) });
  }

  /** Templates have shortcuts of their own, but never hear what is typed into the site. */
  #forwardKey({ target, key, code, keyCode, ctrlKey, metaKey, altKey, shiftKey }) {
    if (target.closest?.("input, textarea, select, dialog, [contenteditable]")) return;
    this.#room?.send?.("key", { key, code, keyCode, ctrlKey, metaKey, altKey, shiftKey });
  }

  #playOne(reference) {
    const [side, index] = reference.split(":");
    const sound = this.#card[side === "q" ? "question" : "answer"].sounds[Number(index)];
    this.#notify(null);
    if (sound) this.#play([sound]);
  }

  /** A script may claim any click, so its links wait for one that the site has seen. */
  #followLink(address, scripted) {
    const link = Object.assign(this.#notice("link").querySelector("a"), { href: address });
    if (!/^https?:\/\//i.test(address)) return link.removeAttribute("href");
    if (scripted) this.#notify("link", link.host);
    else link.click();
  }

  async #allowRemoteImages() {
    const deck = this.#card.deck_id;
    const address = this.#element.dataset.allow.replace("/0/", `/${deck}/`);
    const headers = JSON.parse(document.body.getAttribute("hx-headers"));
    const response = await fetch(address, { method: "POST", headers, redirect: "error" }).catch(() => null);
    if (!response?.ok) return this.#notify("unreachable");
    this.#allowedDecks.add(deck);
    this.#takeFocus();
    this.#repaint();
  }

  #notice(name) {
    return this.#element.querySelector(`[data-notice="${name}"]`);
  }

  #notify(name, detail = "") {
    for (const notice of this.#element.querySelectorAll('[data-notice]:not([data-notice="remote"])')) {
      notice.hidden = notice.dataset.notice !== name;
      if (!notice.hidden) notice.querySelector("[data-detail]")?.replaceChildren(detail);
    }
  }
}
