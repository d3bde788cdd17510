// Moving HTML between a field's text and the element that it is edited in.
const KEPT_ON_PASTE = new Set("b strong i em u s sub sup ul ol li br code pre table tbody thead tr td th ruby rt".split(" "));
const DROPPED_ON_PASTE = "script, style, title, template, noscript, svg, iframe, object";
const BLOCK = /^(div|p|h[1-6]|blockquote|section|article|d[dt])$/;
// Anything that could load, run, restyle or navigate. A field with one is edited as HTML.
const ACTIVE = /<(script|style|link|meta|base|i?frame|object|embed|form|audio|video|picture|image|use|input)\b|[\s"'/](on\w+|srcset|background|contenteditable)\s*=|url\(/i;
const PLACEHOLDER = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48" fill="none" stroke="#858a84" stroke-width="2"><rect x="1" y="1" width="62" height="46" rx="6" stroke-dasharray="4"/><path d="m14 36 13-16 9 10 5-5 9 11z"/></svg>',
)}`;

export const escapeHtml = (text) => text.replace(/[&<>]/g, (sign) => `&${{ "&": "amp", "<": "lt", ">": "gt" }[sign]};`);

/** Nothing in a template's content loads or runs. */
function inert(page, html) {
  return Object.assign(page.createElement("template"), { innerHTML: html });
}

function tagNames(html) {
  const names = html.toLowerCase().match(/<\/?[a-z][a-z0-9]*/g) ?? [];
  return names.filter((name) => !name.endsWith("tbody")).join();
}

/** Whether a browser would give this HTML back with the same elements, and do nothing else. */
export function survivesEditing(page, html) {
  const inTags = html.match(/<[a-z][^<]*/gi)?.join("") ?? "";
  return !ACTIVE.test(inTags) && tagNames(inert(page, html).innerHTML) === tagNames(html);
}

/** Pictures load from the learner's media and nowhere else; each remembers its own name. */
export function forEditing(page, html, media) {
  const template = inert(page, html);
  for (const picture of template.content.querySelectorAll("img[src]:not([src^='data:'])")) {
    const name = (picture.dataset.cairnSource = picture.getAttribute("src"));
    picture.setAttribute("src", Object.hasOwn(media, name) ? media[name] : PLACEHOLDER);
  }
  return template;
}

export function fromEditing(element, original) {
  const template = inert(element.ownerDocument, element.innerHTML);
  for (const picture of template.content.querySelectorAll("[data-cairn-source]")) {
    picture.setAttribute("src", picture.dataset.cairnSource);
    delete picture.dataset.cairnSource;
  }
  // Browsers add both of these by themselves while one types.
  let html = template.innerHTML;
  if (!/&nbsp;|\u00a0/.test(original)) html = html.replace(/(?<!&nbsp;| )&nbsp;(?!&nbsp;| )/g, " ");
  return /<br ?\/?>$/i.test(original) && html !== "<br>" ? html : html.replace(/(<br>)+$/, "");
}

/** Keeps the words, emphasis, lists, links and pictures of a pasted page, but not its styling. */
export function simplified(page, html) {
  const quoted = (value) => `"${escapeHtml(value).replaceAll('"', "&quot;")}"`;
  const write = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return escapeHtml(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(DROPPED_ON_PASTE)) return "";
    const name = node.localName;
    const inside = [...node.childNodes].map(write).join("");
    if (name === "img") return `<img src=${quoted(node.dataset.cairnSource ?? node.getAttribute("src") ?? "")}>`;
    if (name === "br") return "<br>";
    if (name === "a" && /^https?:/.test(node.href)) return `<a href=${quoted(node.href)}>${inside}</a>`;
    // Some word processors wrap everything that they copy in a <b> that is not bold.
    if (KEPT_ON_PASTE.has(name) && node.style.fontWeight !== "normal") return `<${name}>${inside}</${name}>`;
    return BLOCK.test(name) && inside.trim() ? `${inside.replace(/<br>$/, "")}<br>` : inside;
  };
  return [...inert(page, html).content.childNodes].map(write).join("").trim().replace(/<br>$/, "");
}
