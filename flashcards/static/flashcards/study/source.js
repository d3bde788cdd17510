// Where a sitting's cards come from: a few fresh from the server, and the stock when it is away.
import { now } from "../device/clock.js";
import { record } from "../device/outbox.js";
import { fetchPack, readStock, restock } from "../device/stock.js";
import { read } from "../device/store.js";
import { afterAnswer, dayOf, inOrder, replay } from "./queue.js";

const PATIENCE_MS = 2500;
const UNDO_WITHIN_MS = 6 * 3_600_000;
// Tomorrow's cards that one "Study more" brings forward when there is no network.
const AHEAD_CARDS = 20;
// Fresh cards cost the server three times what an answer does, so a pack lasts a few answers.
// The number varies, so that a class that starts together does not ask together.
const answersPerPack = () => 3 + Math.floor(5 * Math.random());
const PACK_KEPT_MS = 120_000;

const withPayloads = (pack) =>
  pack && {
    ...pack,
    cards: pack.cards.map((card) => ({ ...card, payload: { ...pack.parts[card.face], css: pack.parts[card.style] } })),
  };

// Fires "change" when the server has sent fresh cards. `scope` is the page's query.
export class CardSource extends EventTarget {
  #scope;
  #key;
  #began = null;
  #journal = [];
  #live = null;
  #liveMs = 0;
  #liveAnswers = 0;
  #stock = null;
  #stranded = true;
  #queued = null;
  #running = null;
  #more = false;
  #mayKeep = false;

  constructor(scope) {
    super();
    this.#scope = scope;
    this.#key = JSON.stringify(scope);
  }

  async load() {
    const [[journal], stock] = await Promise.all([read(["journal"], (store) => store.getAll()), readStock()]);
    this.#journal = journal;
    this.#stock = withPayloads(stock);
  }

  get #pack() {
    return this.#live ?? this.#fallback;
  }

  // Only the server can search, or choose the cards of another mode.
  get #fallback() {
    return this.#scope.search || this.#scope.mode ? null : this.#stock;
  }

  get #deck() {
    return this.decks.find(({ id }) => String(id) === this.#scope.deck);
  }

  get #today() {
    return dayOf(this.#pack, now());
  }

  get decks() {
    return this.#stock?.decks ?? [];
  }

  get title() {
    return this.#live?.title ?? (this.#scope.deck ? this.#deck?.name.split("::").at(-1) : this.#fallback?.title) ?? "";
  }

  get problem() {
    return this.#live?.problem;
  }

  // Whether having no cards means that the work is done, rather than out of reach.
  get isWhole() {
    if (this.#live && !this.#live.beyond && this.#live.today === this.#today) return true;
    const stock = this.#fallback;
    return Boolean(stock && this.#today <= stock.today + 1 && (this.#deck || !this.#scope.deck));
  }

  #cards() {
    const live = this.#live ? replay(this.#live, this.#journal) : new Map();
    const suffices = this.#live && !this.#live.beyond && this.#live.today === this.#today;
    if (!this.#stranded || suffices || !this.#fallback) return [...live.values()];
    return [...live.values(), ...this.#stocked().filter(({ id }) => !live.has(id))];
  }

  #stocked() {
    const cards = [...replay(this.#stock, this.#journal.filter(({ mode }) => !mode)).values()];
    const family = new Set(this.#deck?.family);
    return this.#scope.deck ? cards.filter(({ deck }) => family.has(deck)) : cards;
  }

  // The changes of this scope that can still be undone, latest last.
  history() {
    const undone = new Set(this.#journal.map(({ undoes }) => undoes));
    const since = now() - UNDO_WITHIN_MS;
    return this.#journal.filter((entry) => entry.scope === this.#key && entry.ms > since && !undone.has(entry.id));
  }

  upcoming() {
    if (!this.#pack) return [];
    const recent = this.history().map(({ shown }) => shown);
    return inOrder(this.#cards(), { ms: now(), today: this.#today, recent });
  }

  minutesLeft(held) {
    if (!this.#stranded) return Math.max(0, this.#live.minutes - this.#sincePack.length * this.#live.minutes_per_card);
    const beyond = this.#fallback ? 0 : (this.#live?.beyond ?? 0);
    return (held + beyond) * (this.#pack?.minutes_per_card ?? 0);
  }

  get minutesTomorrow() {
    const stock = this.#stock;
    return stock && dayOf(stock, now()) === stock.today ? stock.minutes_tomorrow : null;
  }

  // Calls made while one is under way share a single further request.
  refresh({ mayKeep = false } = {}) {
    this.#mayKeep = mayKeep && (this.#mayKeep || !this.#queued);
    this.#queued ??= Promise.allSettled([this.#running]).then(() => {
      this.#queued = null;
      return (this.#running = this.#fetch(this.#mayKeep));
    });
    return this.#queued;
  }

  get #sincePack() {
    return this.#journal.filter(({ seq }) => seq > this.#live.through);
  }

  // Not near the end of the day's work, where each answer's time decides what is left.
  get #packWillDo() {
    if (this.#stranded || this.#more || this.#scope.mode || !this.#live.beyond) return false;
    const since = this.#sincePack;
    const onlyAnswers = since.length && since.every(({ type }) => type === "answer");
    return onlyAnswers && since.length < this.#liveAnswers && now() - this.#liveMs < PACK_KEPT_MS;
  }

  async #fetch(mayKeep) {
    const keep = mayKeep && this.#packWillDo ? this.#live.version : "";
    const want = { query: this.#scope, began_ms: this.#began, more: this.#more, keep };
    this.#more = false;
    const pack = await fetchPack(want, this.#live);
    this.#stranded = !pack;
    if (pack && pack !== this.#live) [this.#live, this.#liveMs, this.#liveAnswers] = [withPayloads(pack), now(), answersPerPack()];
    this.#began = this.#live?.began_ms ?? null;
    this.dispatchEvent(new Event("change"));
  }

  // Waits for the server's word, but not for long if the stock can stand in.
  async consult() {
    const answered = this.refresh().then(() => true);
    const late = new Promise((resolve) => this.#fallback && setTimeout(resolve, PATIENCE_MS));
    if (!(await Promise.race([answered, late]))) this.#stranded = true;
  }

  async restock(options) {
    this.#stock = withPayloads(await restock(options)) ?? this.#stock;
  }

  async studyMore() {
    this.#more = true;
    await this.consult();
    if (!this.#stranded || !this.#fallback) return;
    const today = this.#today;
    const seen = new Set(this.history().map(({ card }) => card));
    const ahead = this.#stocked().filter(({ id, day, held_until }) => day === today + 1 && !held_until && !seen.has(id));
    // The outcomes were worked out for tomorrow, so their intervals would be wrong today.
    const patches = ahead.slice(0, AHEAD_CARDS).map((card) => ({ ...card, day: today, outcomes: null }));
    this.#journal.push({ seq: Math.max(this.#stock.through, this.#live?.through ?? 0) + 1, patches });
  }

  answer(card, grade, durationMs) {
    const change = { type: "answer", card: card.id, grade, duration_ms: durationMs, mode: this.#scope.mode };
    this.#recordUndoable(change, card, [afterAnswer(card, grade, now(), this.#today)]);
  }

  // `type` is "bury" or "suspend".
  hold(type, card, { wholeNote }) {
    const cards = [card.id, ...(wholeNote ? card.siblings[type] : [])];
    const held_until = type === "bury" ? this.#today + 1 : Infinity;
    this.#recordUndoable({ type, cards, on: true }, card, cards.map((id) => ({ id, held_until })));
  }

  // Returns the card as it was shown before its last change, if there is one to undo.
  undo() {
    const last = this.history().at(-1);
    if (!last) return null;
    const { id, type, cards = [], shown, mode } = last;
    const patches = [shown, ...cards.map((id) => ({ id, held_until: 0 }))];
    this.record(type === "answer" ? { type: "undo", answer: id } : { type, cards, on: false }, { patches, mode, undoes: id });
    return shown;
  }

  #recordUndoable(change, shown, patches) {
    this.record(change, { patches, shown, scope: this.#key, ms: now() });
  }

  record(change, local) {
    const { entry, stored } = record(change, local);
    this.#journal.push(entry);
    stored.then(() => this.refresh({ mayKeep: true }));
  }
}
