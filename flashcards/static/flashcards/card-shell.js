// Runs inside the sandbox, and gives a scripted card what its author expected to find in Anki.
// The sandbox and its policy keep the card in; nothing here is trusted to.
import { CardView } from "./card-view.js";

const TYPES = { js: "text/javascript", mjs: "text/javascript", json: "application/json" };

function memoryStorage() {
  const items = {};
  const methods = {
    getItem: (key) => (Object.hasOwn(items, key) ? items[key] : null),
    setItem: (key, value) => void (items[key] = String(value)),
    removeItem: (key) => void delete items[key],
    clear: () => Object.keys(items).forEach(methods.removeItem),
    key: (index) => Object.keys(items)[index] ?? null,
    get length() {
      return Object.keys(items).length;
    },
  };
  return new Proxy(items, { get: (_, key) => methods[key] ?? items[key] });
}

function provideGlobals(emit) {
  for (const name of ["sessionStorage", "localStorage"]) {
    Object.defineProperty(window, name, { value: memoryStorage() });
  }
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];
  window.pycmd = window.bridgeCommand = (command) => {
    const [, grade, sound] = /^(?:ease([1-4])|play:(.*))$/.exec(command) ?? [];
    if (command === "ans") emit("flip");
    else if (grade) emit("grade", Number(grade));
    else if (sound) emit("play", sound);
  };
}

/** Lets scripts ask for media by name, as they would from a folder. */
function redirectMedia(view) {
  const local = (address) => view.resolve(String(address), false) ?? address;
  const properties = [[HTMLImageElement, "src"], [HTMLMediaElement, "src"], [HTMLScriptElement, "src"], [HTMLLinkElement, "href"]];
  for (const [{ prototype }, name] of properties) {
    const { get, set } = Object.getOwnPropertyDescriptor(prototype, name);
    Object.defineProperty(prototype, name, { get, set(value) { set.call(this, local(value)); } });
  }
  const { fetch, Audio } = window;
  const { open } = XMLHttpRequest.prototype;
  window.fetch = (address, options) => fetch(local(address), options);
  window.Audio = new Proxy(Audio, { construct: (_, given) => new Audio(...given.map(local)) });
  XMLHttpRequest.prototype.open = function (method, address, ...rest) {
    open.call(this, method, local(address), ...rest);
  };
  // A picture written as HTML fails first, and is then pointed at its file.
  const retry = ({ target }) => {
    const name = target.getAttribute?.("src");
    if (name && local(name) !== name) target.src = name;
  };
  addEventListener("error", retry, true);
}

async function addresses(view, card, files) {
  const named = Object.entries(files);
  const media = {};
  view.card = { ...card, media };
  for (const [name, file] of named) {
    media[name] = URL.createObjectURL(file.slice(0, file.size, TYPES[name.split(".").pop()] ?? file.type));
  }
  for (const [name, file] of named.filter(([name]) => name.endsWith(".css"))) {
    media[name] = URL.createObjectURL(new Blob([view.resolveCss(await file.text())], { type: "text/css" }));
  }
  return media;
}

/** Scripts set as HTML are inert, so each is made afresh, in order. */
async function runScripts(stage) {
  for (const inert of stage.querySelectorAll("script")) {
    const script = document.createElement("script");
    for (const { name, value } of inert.attributes) script.setAttribute(name, value);
    script.textContent = inert.textContent;
    const loaded = new Promise((resolve) => (script.onload = script.onerror = resolve));
    inert.replaceWith(script);
    if (script.src && script.isConnected) await loaded;
  }
}

function serve(port) {
  const emit = (type, detail) => port.postMessage({ type, detail });
  const view = new CardView(window, emit);
  let media;
  provideGlobals(emit);
  redirectMedia(view);
  const handlers = {
    library: (source) => window.jQuery ?? (0, eval)(source),
    look: (look) => view.setLook(look),
    key: (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true })),
    async show({ card, side, look, files, focus }) {
      media ??= await addresses(view, card, files);
      // A preview must not take the cursor out of the editor beside it.
      if (!focus) HTMLElement.prototype.focus = window.focus = () => {};
      Object.assign(window, { onUpdateHook: [], onShownHook: [] });
      view.paint({ ...card, media }, side, look);
      await runScripts(view.stage);
      emit("painted", view.text);
      view.settle(side, focus);
      for (const hook of [...window.onUpdateHook, ...window.onShownHook]) await hook();
    },
  };
  let queue = Promise.resolve();
  port.onmessage = ({ data }) => {
    queue = queue.then(() => handlers[data.type](data.detail)).catch(reportError);
  };
}

addEventListener("message", ({ source, ports }) => source === parent && serve(ports[0]), { once: true });
