// Compares a typed answer with the expected one, a visible character at a time.
const MOST_COMPARED = 1000;

function characters(text) {
  const tidy = text.normalize("NFC").replace(/\s+/g, " ").trim();
  if (!Intl.Segmenter) return tidy.match(/\P{M}\p{M}*/gu) ?? [];
  return Array.from(new Intl.Segmenter().segment(tidy), ({ segment }) => segment);
}

const withoutAccents = (character) => character.normalize("NFD").replace(/\p{M}/gu, "");

/** For each list, whether each item is in their longest common subsequence. */
function matches(first, second) {
  const [rows, columns] = [first, second].map(({ length }) => Math.min(length, MOST_COMPARED));
  const common = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      common[i][j] =
        first[i] === second[j]
          ? common[i + 1][j + 1] + 1
          : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const found = [first.map(() => false), second.map(() => false)];
  for (let i = 0, j = 0; i < first.length && j < second.length; ) {
    if (first[i] === second[j]) found[0][i++] = found[1][j++] = true;
    else if (i >= rows || j >= columns) break;
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return found;
}

function line(page, label, text, matched, otherwise) {
  const row = page.createElement("div");
  row.dataset.label = label;
  text.forEach((character, index) => {
    const className = matched[index] ? "typeGood" : otherwise;
    if (row.lastChild?.className !== className) {
      row.append(Object.assign(page.createElement("span"), { className }));
    }
    row.lastChild.textContent += character;
  });
  return row;
}

/** Fills `element` with both answers, marking what was wrong and what was left out. */
export function showComparison(element, typedText, { expected, ignore_accents }, labels) {
  const page = element.ownerDocument;
  const [typed, wanted] = [characters(typedText), characters(expected)];
  if (!typed.length) return element.replaceChildren(expected);
  const keys = (text) => (ignore_accents ? text.map(withoutAccents) : text);
  const [right, covered] = matches(keys(typed), keys(wanted));
  if ([...right, ...covered].every(Boolean)) {
    return element.replaceChildren(line(page, labels.correct, wanted, covered));
  }
  element.replaceChildren(
    line(page, labels.typed, typed, right, "typeBad"),
    line(page, labels.expected, wanted, covered, "typeMissed"),
  );
}
