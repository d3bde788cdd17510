// The slider works without the server, and zooming keeps the learner's place.
const slider = () => document.getElementById("detail");

function admitLandmarks() {
  const detail = slider().valueAsNumber;
  for (const mark of document.querySelectorAll(".mark")) mark.hidden = mark.dataset.detail > detail;
}

function withDetail(address) {
  const url = new URL(address, location);
  url.searchParams.set("detail", slider().value);
  return url;
}

function topRow() {
  const edge = document.querySelector(".controls").getBoundingClientRect().bottom;
  const rows = [...document.querySelectorAll(".stretch")];
  const showing = rows.filter((row) => row.offsetParent);
  const top = showing.find((row) => row.getBoundingClientRect().bottom > edge + 24);
  return top === showing[0] ? null : top;
}

function jump(overview, clientX) {
  const { left, width } = overview.getBoundingClientRect();
  const [first, last] = [overview.dataset.first, overview.dataset.last].map(Date.parse);
  const day = new Date(first + ((last - first) * (clientX - left)) / width);
  const url = withDetail(document.querySelector(".periods [aria-current]").href);
  url.searchParams.set("until", day.toISOString().slice(0, 10));
  location.assign(url);
}

document.addEventListener("input", ({ target }) => target === slider() && admitLandmarks());
document.addEventListener("change", ({ target }) => {
  if (target === slider()) history.replaceState(null, "", withDetail(location));
});

document.addEventListener("click", ({ target, clientX }) => {
  const overview = target.closest(".overview");
  if (overview) jump(overview, clientX);
  const link = target.closest(".periods a, .when a, .later");
  if (!link) return;
  const url = withDetail(link.href);
  const row = link.matches(".periods a") && topRow();
  if (row) url.searchParams.set("until", row.dataset.until);
  link.href = url;
});

document.addEventListener("htmx:afterSwap", () => {
  admitLandmarks();
  // A year or month can run on from one page into the next.
  for (const section of document.querySelectorAll(".track section")) {
    let above = section.previousElementSibling;
    while (above && !above.matches("section")) above = above.previousElementSibling;
    const heading = (each) => each.querySelector("h2")?.textContent;
    if (above && heading(above) === heading(section)) {
      above.querySelector("ol").append(...section.querySelector("ol").children);
      section.remove();
    }
  }
});
