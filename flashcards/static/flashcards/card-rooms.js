// The two kinds of frame that a card can be shown in.
import { CardView } from "./card-view.js";

// Static files are served from a folder named for their version.
const VERSION = new URL(import.meta.url).pathname.split("/").at(-3);
const LONGEST_PAINT_MS = 400;

export const darkDevice = matchMedia("(prefers-color-scheme: dark)");

export function isNight() {
  const { theme } = document.documentElement.dataset;
  return theme === "dark" || (theme !== "light" && darkDevice.matches);
}

function load(frame, address, place, remote) {
  return new Promise((resolve) => {
    frame.addEventListener("load", resolve, { once: true });
    frame.src = `${address}?v=${VERSION}${remote ? "&remote" : ""}`;
    place(frame);
  });
}

function deliversEvents(page) {
  let delivered = false;
  page.addEventListener("probe", () => (delivered = true));
  page.dispatchEvent(new Event("probe"));
  return delivered;
}

/** Runs no script, and so may share the site's origin: its cookies fetch the card's media. */
export async function openPlainFrame(frame, address, place, remote = false) {
  frame.sandbox = "allow-same-origin";
  await load(frame, address, place, remote);
  if (frame.contentDocument && !deliversEvents(frame.contentDocument)) {
    // WebKit silences even the host's listeners in a frame without scripts (its bug 218086).
    // There the frame's content security policy alone forbids them.
    frame.remove();
    frame.sandbox.add("allow-scripts");
    await load(frame, address, place, remote);
  }
  if (!frame.contentDocument?.getElementById("qa")) throw new Error("The frame did not load");
  return frame.contentDocument;
}

const newFrame = (title) => Object.assign(document.createElement("iframe"), { title, inert: true });

/** Shows one card without scripts after another. */
export class PlainRoom {
  constructor(stage, { title, address, remote }, emit) {
    this.frame = newFrame(title);
    this.ready = openPlainFrame(this.frame, address, (frame) => stage.append(frame), remote).then(
      (page) => Object.assign(this, { view: new CardView(page.defaultView, emit), isOpen: true }),
    );
  }

  paint({ card, side, look, focus }) {
    this.view.paint(card, side, look);
    this.view.settle(side, focus);
  }

  get text() {
    return this.view?.text;
  }

  setLook(look) {
    this.view?.setLook(look);
  }
}

/** Has an origin of its own and no network. It serves one card, and is then thrown away. */
export class ScriptedRoom {
  #channel = new MessageChannel();
  #painted = () => {};

  constructor(stage, { title, address, remote }, emit) {
    this.frame = newFrame(title);
    this.#channel.port1.onmessage = ({ data }) => {
      if (data?.type !== "painted") return emit(data?.type, data?.detail);
      this.text = String(data.detail);
      this.#painted();
    };
    this.ready = load(this.frame, address, (frame) => stage.append(frame), remote).then(() => {
      // The first document is sandboxed by its header; this holds for any that it goes on to.
      this.frame.sandbox = "allow-scripts";
      this.frame.addEventListener("load", () => this.close());
      this.frame.contentWindow.postMessage("open", "*", [this.#channel.port2]);
      this.isOpen = true;
    });
  }

  send(type, detail) {
    this.#channel.port1.postMessage({ type, detail });
  }

  paint(scene) {
    this.send("show", scene);
    return new Promise((resolve) => {
      this.#painted = resolve;
      setTimeout(resolve, LONGEST_PAINT_MS);
    });
  }

  setLook(look) {
    this.send("look", look);
  }

  close() {
    this.#channel.port1.close();
    this.frame.remove();
  }
}
