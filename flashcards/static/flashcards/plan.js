// Keeps each slider and its number in step, and asks the server what the choices would mean.
const goals = document.getElementById("goals");
const view = document.getElementById("view");
let poll;
let pollMs = 700;

const preview = () => view.dispatchEvent(new Event("preview"));

function mirror(input) {
  if (input.dataset.sets) document.getElementById(input.dataset.sets).value = input.value;
  for (const slider of goals.querySelectorAll(`[data-sets="${input.id}"]`)) slider.value = input.value;
  for (const text of goals.querySelectorAll(`[data-shows="${input.id}"]`)) text.textContent = input.value;
}

function spreadOverWeek() {
  for (const day of goals.querySelectorAll(".plan-weekdays [type=number]")) {
    day.value = goals.elements.minutes.value;
    mirror(day);
  }
}

function pollWhilePending() {
  clearTimeout(poll);
  if (!goals.querySelector("[data-pending]")) return;
  // Ever more slowly, in case the worker is busy or down.
  pollMs = Math.min(10_000, pollMs * 1.2);
  poll = setTimeout(preview, pollMs);
}

document.addEventListener("input", ({ target }) => {
  if (target.form !== goals && target.form !== view) return;
  mirror(target);
  if (target.closest(".plan-every-day")) spreadOverWeek();
  preview();
});
view.addEventListener("submit", (event) => event.preventDefault());
view.addEventListener("htmx:afterRequest", pollWhilePending);
pollWhilePending();
