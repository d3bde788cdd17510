// The two kinds of frame that a card can be shown in.
import { CardView } from "./card-view.js";

// Static files are served from a folder named for their version.
const VERSION = new URL(import.meta.url).pathname.split("/").at(-3);
const LONGEST_PAINT_MS = 400;

class Room {
  constructor(stage, { title, address, remote }) {
    this.frame = Object.assign(document.createElement("iframe"), { title, inert: true });
    this.address = `${address}?v=${VERSION}${remote ? "&remote" : ""}`;
    this.stage = stage;
  }

  load() {
    return new Promise((resolve) => {
      this.frame.addEventListener("load", resolve, { once: true });
      this.frame.src = this.address;
      this.stage.append(this.frame);
    });
  }
}

/** Runs no script, and so may share the site's origin: its cookies fetch the card's media. */
export class PlainRoom extends Room {
  constructor(stage, options, emit) {
    super(stage, options);
    this.ready = this.#open(emit);
  }

  async #open(emit) {
    this.frame.sandbox = "allow-same-origin";
    await this.load();
    if (this.frame.contentDocument && !this.#deliversEvents()) {
      // WebKit silences even the host's listeners in a frame without scripts (its bug 218086).
      // There the frame's content security policy alone forbids them.
      this.frame.remove();
      this.frame.sandbox.add("allow-scripts");
      await this.load();
    }
    if (!this.frame.contentDocument?.getElementById("qa")) throw new Error("The frame did not load");
    this.view = new CardView(this.frame.contentWindow, emit);
  }

  #deliversEvents() {
    let delivered = false;
    this.frame.contentDocument.addEventListener("probe", () => (delivered = true));
    this.frame.contentDocument.dispatchEvent(new Event("probe"));
    return delivered;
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
export class ScriptedRoom extends Room {
  #channel = new MessageChannel();
  #painted = () => {};

  constructor(stage, options, emit) {
    super(stage, options);
    this.#channel.port1.onmessage = ({ data }) => {
      if (data?.type !== "painted") return emit(data?.type, data?.detail);
      this.text = String(data.detail);
      this.#painted();
    };
    this.ready = this.load().then(() => {
      // The first document is sandboxed by its header; this holds for any that it goes on to.
      this.frame.sandbox = "allow-scripts";
      this.frame.addEventListener("load", () => this.close());
      this.frame.contentWindow.postMessage("open", "*", [this.#channel.port2]);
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
