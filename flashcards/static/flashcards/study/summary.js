// The end of a sitting.
import { $, inMinutes } from "./view.js";

const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });

function showTomorrow({ minutesTomorrow }) {
  $("tomorrow").hidden = minutesTomorrow === null;
  $("tomorrow").querySelector("strong").textContent = inMinutes(minutesTomorrow);
}

export async function showSummary(source, answers) {
  let ending = answers.length ? "done" : "nothing";
  if (!source.isWhole) ending = "unreachable";
  if (source.problem) ending = "problem";
  $("summary").dataset.shown = ending;
  for (const header of $("summary").querySelectorAll("[data-ending]")) header.hidden = header.dataset.ending !== ending;
  $("problem").textContent = source.problem;
  $("figures").hidden = !answers.length;
  $("cards-studied").textContent = new Set(answers.map(({ card }) => card)).size;
  $("time-studied").textContent = inMinutes(answers.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 60_000);
  $("remembered").textContent = percent.format(answers.filter(({ grade }) => grade > 1).length / answers.length);
  $("spoken").textContent = "";
  $("summary").querySelector("[data-ending]:not([hidden]) h2").focus();
  showTomorrow(source);
  await source.restock({ evenIfRecent: true });
  showTomorrow(source);
}
