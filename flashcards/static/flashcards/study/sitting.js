// One sitting: shows a card, flips it, and passes each grade to the source of its cards.
import { CardFrame } from "../card-frame.js";
import { hidePanels, showPanels } from "./panels.js";
import { showSummary } from "./summary.js";
import { $, inMinutes, words } from "./view.js";

const [AGAIN, GOOD] = [1, 3];
// The second half of a double tap lands on whatever has just appeared under the thumb.
const DOUBLE_TAP_MS = 350;
const LONGEST_ANSWER_MS = 600_000;
const PRELOADED_CARDS = 3;
const TINT_AT_PX = 60;

const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));
// Writing the same words again would still cost a layout.
const write = (element, text) => element.textContent !== text && (element.textContent = text);

export class Sitting {
  card = null;
  #source;
  #side = null;
  #turn = 0;
  #painted = false;
  #settled = false;
  #askedAt = 0;
  #leftAt = 0;
  #earlier;
  #grades = [...$("grades").children];

  constructor(source, onKey) {
    this.#source = source;
    this.#earlier = new Set(source.history());
    this.frame = new CardFrame(document.querySelector("[data-card-frame]"), {
      onKey,
      onTap: () => this.#settled && this.flip(),
      onFlip: () => this.flip(),
      onGrade: (grade) => this.gradeIfSettled(grade),
      onDrag: (pixels) => this.#drag(pixels),
      onSwipe: (way) => this.gradeIfSettled(way === "right" ? GOOD : AGAIN),
    });
    $("flip").onclick = () => this.#settled && this.flip();
    for (const button of this.#grades) button.onclick = () => this.gradeIfSettled(Number(button.value));
    source.addEventListener("change", () => this.#takeNews());
    document.addEventListener("visibilitychange", () => this.#pauseWhileHidden());
  }

  get answers() {
    return this.#source.history().filter((entry) => entry.type === "answer" && !this.#earlier.has(entry));
  }

  async next({ consulted = false } = {}) {
    const [card] = this.#source.upcoming();
    if (card) return this.#ask(card);
    const turn = this.#clear("waiting");
    if (!consulted) {
      await this.#source.consult();
      return turn === this.#turn && this.next({ consulted: true });
    }
    this.#enter("over");
    showSummary(this.#source, this.answers);
    this.#showProgress();
  }

  flip() {
    if (this.#side !== "question") return;
    this.#labelGrades();
    this.#show("answer");
    showPanels(this.card.id);
  }

  flipOrPass() {
    if (this.#side === "question") this.flip();
    else this.gradeIfSettled(GOOD);
  }

  gradeIfSettled(grade) {
    if (this.#settled) this.grade(grade);
  }

  grade(grade) {
    if (this.#side !== "answer" || !this.#painted) return;
    const offered = this.#grades.some(({ value }) => Number(value) === grade);
    const durationMs = Math.min(LONGEST_ANSWER_MS, Math.round(performance.now() - this.#askedAt));
    this.#source.answer(this.card, offered ? grade : GOOD, durationMs);
    this.next();
  }

  hold(type, options) {
    this.#source.hold(type, this.card, options);
    this.next();
  }

  undo() {
    const card = this.#source.undo();
    if (card) this.#ask(card);
    return Boolean(card);
  }

  toggleFlag(flag) {
    this.card = { ...this.card, flag: flag === this.card.flag ? 0 : flag };
    const patch = { id: this.card.id, flag: this.card.flag };
    this.#source.record({ type: "flag", card: patch.id, flag: patch.flag }, { patches: [patch] });
    this.#describe();
  }

  // An edit can take the card away, as when its cloze is removed.
  async reload() {
    const turn = this.#turn;
    await this.#source.consult();
    if (turn !== this.#turn) return;
    const card = this.#source.upcoming().find(({ id }) => id === this.card.id);
    if (!card) return this.next();
    this.card = card;
    this.#describe();
    this.#show(this.#side, { play: false });
  }

  async studyMore() {
    this.#clear("waiting");
    await this.#source.studyMore();
    await this.next({ consulted: true });
    return Boolean(this.card);
  }

  #ask(card) {
    this.card = card;
    this.#askedAt = performance.now();
    hidePanels();
    this.#describe();
    this.#show("question");
    afterPaint(() => this.#showProgress());
  }

  async #show(side, options) {
    const turn = ++this.#turn;
    const fromControls = $("controls").contains(document.activeElement);
    this.#side = side;
    this.#painted = false;
    this.#settle(false);
    this.#enter(side);
    await this.frame.show(this.card.payload, side, options);
    if (turn !== this.#turn) return;
    this.#painted = true;
    setTimeout(() => turn === this.#turn && this.#settle(true), DOUBLE_TAP_MS);
    afterPaint(() => turn === this.#turn && this.#announce(fromControls));
  }

  // All of this costs a layout, so it waits until the card is on the screen.
  #announce(fromControls) {
    $("spoken").textContent = `${words[this.#side]} ${this.frame.text}`;
    this.#labelGrades();
    if (document.activeElement.matches("iframe, dialog[open] *")) return;
    const button = this.#side === "question" ? $("flip") : $("grade-3");
    (fromControls ? button : $("study")).focus({ preventScroll: true });
  }

  #settle(settled) {
    this.#settled = settled;
    for (const button of [$("flip"), ...this.#grades]) button.ariaDisabled = !settled;
  }

  #clear(state) {
    this.card = this.#side = null;
    this.frame.stop();
    hidePanels();
    this.#enter(state);
    return ++this.#turn;
  }

  #enter(state) {
    $("study").dataset.state = state;
    $("undo").disabled = !this.#source.history().length;
    $("edit").disabled = $("open-menu").disabled = !this.card;
  }

  #describe() {
    const { status, flag } = this.card;
    write($("status"), status);
    if ($("flag").dataset.flag === String(flag)) return;
    $("flag").dataset.flag = flag;
    $("flag").hidden = !flag;
    for (const button of $("flags").children) {
      button.ariaPressed = Number(button.value) === flag;
      if (Number(button.value) === flag) $("flag").ariaLabel = button.ariaLabel;
    }
  }

  #labelGrades() {
    for (const button of this.#grades) {
      write(button.querySelector("small"), this.card.outcomes?.[button.value - 1].label ?? "");
    }
  }

  #showProgress() {
    const upcoming = this.#source.upcoming();
    const left = this.card ? this.#source.minutesLeft(upcoming.length) : 0;
    const spent = this.answers.reduce((sum, { duration_ms }) => sum + Math.min(1, duration_ms / 60_000), 0);
    write($("scope"), this.#source.title);
    write($("left"), left ? words.left.replace("{}", inMinutes(left)) : "");
    $("progress").value = spent && spent / (spent + left);
    const others = upcoming.filter(({ id }) => id !== this.card?.id).slice(0, PRELOADED_CARDS);
    this.frame.preload([this.card, ...others].filter(Boolean).map(({ payload }) => payload));
  }

  // The card on show stays whatever the server now thinks, and so do intervals already in view.
  #takeNews() {
    const upcoming = this.#source.upcoming();
    if (!this.card) {
      const isBack = $("summary").dataset.shown === "unreachable" && this.#source.isWhole;
      if ($("study").dataset.state === "over" && (upcoming.length || isBack)) this.next({ consulted: true });
      return;
    }
    const fresh = upcoming.find(({ id }) => id === this.card.id);
    if (fresh && this.#side === "question") {
      this.card = { ...fresh, payload: this.card.payload };
      this.#describe();
    }
    this.#showProgress();
  }

  #drag(pixels) {
    const moved = this.#side === "answer" ? pixels : 0;
    $("card").style.translate = moved ? `${moved / 2}px` : "";
    $("study").dataset.leaning = Math.abs(moved) < TINT_AT_PX ? "" : moved > 0 ? GOOD : AGAIN;
  }

  #pauseWhileHidden() {
    if (document.hidden) this.#leftAt = performance.now();
    else this.#askedAt += performance.now() - Math.max(this.#leftAt, this.#askedAt);
  }
}
