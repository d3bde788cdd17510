// What the toolbar, the menu and the keyboard can do to a sitting.
import { offerDecks } from "../device/jot.js";
import { toast } from "../site.js";
import { connection } from "../device/outbox.js";
import { $, addressOfCard, loadHtmx, words } from "./view.js";

const TEXT_SIZES = { least: 70, most: 200, step: 10 };
const COMPOSING_KEY = 229;
const KEYS = {
  u: "undo", e: "edit", r: "replay", a: "jot", i: "details", m: "menu", d: "leave", "?": "keys",
  "-": "buryCard", "=": "buryNote", "@": "suspendCard", "!": "suspendNote",
};
const NEED_NO_CARD = ["undo", "jot", "leave", "keys", "more"];

export function commandsOf(sitting, source) {
  let textSize = Number(document.querySelector("[data-card-frame]").dataset.textSize);
  const resize = (steps) => {
    textSize = Math.min(TEXT_SIZES.most, Math.max(TEXT_SIZES.least, textSize + steps * TEXT_SIZES.step));
    $("text-size").value = `${textSize}%`;
    sitting.frame.setTextSize(textSize);
    source.record({ type: "text_size", percent: textSize });
  };
  const hold = (type, wholeNote) => () => {
    sitting.hold(type, { wholeNote });
    toast(words[type]);
  };
  const online = (action) => () => (connection.state === "online" ? action() : toast(words.needsNetwork));
  const commands = {
    undo: () => sitting.undo() && toast(words.undone),
    replay: () => sitting.frame.replay(),
    buryCard: hold("bury", false),
    buryNote: hold("bury", true),
    suspendCard: hold("suspend", false),
    suspendNote: hold("suspend", true),
    flag: (number) => sitting.toggleFlag(Number(number)),
    smaller: () => resize(-1),
    larger: () => resize(1),
    menu: () => $("menu").showModal(),
    keys: () => $("keys").showModal(),
    leave: () => $("leave").click(),
    details: online(() => location.assign(addressOfCard(words.cardAddress, sitting.card.id))),
    more: async () => (await sitting.studyMore()) || toast(connection.state === "online" ? words.noMore : words.needsNetwork),
    jot() {
      offerDecks(sitting.card?.deck);
      $("jotter").showModal();
    },
    edit: online(async () => {
      sitting.frame.stop();
      const { note } = sitting.card;
      const [editor] = await Promise.all([import("../editor-dialog.js").catch(() => null), loadHtmx()]);
      if (!editor) toast(words.needsNetwork);
      else if (await editor.editNote(note)) sitting.reload();
    }),
  };
  return (name, value) => (sitting.card || NEED_NO_CARD.includes(name)) && commands[name](value);
}

// Gives what the key asks for, if anything. `event` may be a copy passed on by the card's frame.
export function actionOfKey(event, sitting, run) {
  const { key, code, target, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (event.isComposing || event.keyCode === COMPOSING_KEY || document.querySelector("dialog[open]")) return null;
  if (target?.closest("input, textarea, select, video")) return null;
  // By position, since the digits of some keyboards need Shift.
  const digit = Number(/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1] ?? key);
  // AltGr, which types @ on many keyboards, is reported as Ctrl and Alt together.
  if ((ctrlKey || metaKey) && !altKey) {
    if (key === "z") return () => run("undo");
    return digit >= 1 && digit <= 7 ? () => run("flag", digit) : null;
  }
  if (key === " " || key === "Enter") {
    const pressesControl = target?.closest("a, summary, button:not(#flip, #grade-3)");
    return pressesControl || !sitting.card ? null : () => sitting.flipOrPass();
  }
  if (!$("letter-keys").checked || (altKey && /^(\w|Arrow.*)$/.test(key))) return null;
  const command = KEYS[key.toLowerCase()];
  if (command) return () => run(command);
  return digit >= 1 && digit <= 4 && (!shiftKey || Number(key)) ? () => sitting.grade(digit) : null;
}
