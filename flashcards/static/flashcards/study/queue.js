// Puts cards in order by the times that the server gave. No scheduling is decided here.
//
// A card is due on its `day`. One that is being learned also has `due_ms`. Each of its four
// `outcomes` waits `seconds` or `days`, and may hold the `next` four.
const AGAIN = 1;
// As many cards as the server puts between two of one note, or two look-alikes.
const APART = 5;

export const dayOf = (pack, ms) => pack.today + pack.day_ends.filter((end) => end <= ms).length;

// Past the depth that the server sent, a forgotten card still comes back and any other is done.
export function afterAnswer(card, grade, ms, today) {
  const unforeseen = grade === AGAIN ? { seconds: 60 } : { days: Infinity };
  const { seconds, days = 0, next = null, status = "" } = card.outcomes?.[grade - 1] ?? unforeseen;
  return { ...card, day: today + days, due_ms: seconds ? ms + 1000 * seconds : null, outcomes: next, status };
}

// The pack's cards, by id, with the journal's later entries laid over them.
export function replay(pack, journal) {
  const cards = new Map(pack.cards.map((card) => [card.id, card]));
  for (const entry of journal) {
    if (entry.seq <= pack.through) continue;
    for (const patch of entry.patches ?? []) {
      if (patch.face || cards.has(patch.id)) cards.set(patch.id, { ...cards.get(patch.id), ...patch });
    }
  }
  return cards;
}

// Cards whose step is over, then the server's order, then those still waiting, so that a sitting
// never stalls. `recent` are the cards just answered, latest last.
export function inOrder(cards, { ms, today, recent }) {
  const due = cards.filter((card) => card.day <= today && !(card.held_until > today));
  const steps = due.filter((card) => card.due_ms).sort((a, b) => a.due_ms - b.due_ms);
  const ready = [...steps.filter((card) => card.due_ms <= ms), ...due.filter((card) => !card.due_ms)];
  const waiting = steps.filter((card) => card.due_ms > ms);
  bringForwardUnrelated(ready.length ? ready : waiting, recent.slice(-APART));
  return [...ready, ...waiting];
}

function bringForwardUnrelated(cards, recent) {
  for (let avoided = recent; avoided.length; avoided = avoided.slice(1)) {
    const index = cards.findIndex((card) => avoided.every(({ note }) => note !== card.note && !card.look_alikes?.includes(note)));
    if (index >= 0) return cards.unshift(...cards.splice(index, 1));
  }
}
