// The buttons above the fields, and their shortcuts.
const RECORDING_TYPES = { "audio/mp4;codecs=mp4a.40.2": "m4a", "audio/webm": "weba", "audio/mp4": "m4a", "audio/ogg": "ogg" };

export class Toolbar {
  #recorder = null;

  constructor(element, editor) {
    this.element = element;
    this.editor = editor;
    // Keeps the selection, and a phone's keyboard, in the field.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    element.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-tool]");
      if (button) this.use(button.dataset.tool, button);
    });
    for (const picker of element.querySelectorAll("[type=file]")) {
      picker.onchange = () => editor.attach([...picker.files]).then(() => (picker.value = ""));
    }
  }

  use(tool, button) {
    const field = this.editor.current;
    const tools = {
      cloze: () => this.#cloze(field, 1),
      sameCloze: () => this.#cloze(field, 0),
      maths: () => field.wrap("\\(", "\\)"),
      chemistry: () => field.wrap("\\(\\ce{", "}\\)"),
      attach: () => this.element.querySelector("[data-attach]").click(),
      record: () => (this.#recorder ? this.stopRecording() : this.#record()),
      more: () => (button.ariaExpanded = button.ariaExpanded !== "true"),
      source: () => {
        if (!field.showRichText(!field.isRichText)) this.editor.complain(this.editor.texts.htmlOnly);
        field.focus();
      },
    };
    (tools[tool] ?? (() => field.format(tool)))();
  }

  stopRecording() {
    this.#recorder?.stop();
  }

  async #cloze(field, step) {
    const isCloze = this.editor.texts.kind === "cloze";
    if (!isCloze && !this.editor.isNew) return this.editor.complain(this.editor.texts.notCloze);
    const openers = this.editor.values.join().match(/\{\{c[\d,]+::/g) ?? [];
    const last = Math.max(0, ...(openers.join().match(/\d+/g) ?? []));
    field.wrap(`{{c${Math.max(1, last + step)}::`, "}}");
    if (isCloze) return;
    const [text] = (await this.editor.switchType("cloze"))?.fields ?? [];
    await text?.ready;
    text?.focusBefore(text.value.endsWith("::}}") ? "}}" : "");
  }

  async #record() {
    // Plain HTTP gets no microphone, but a phone can still hand over a recording as a file.
    if (!navigator.mediaDevices) return this.element.querySelector("[data-attach-sound]").click();
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
    if (!stream) return this.editor.complain(this.editor.texts.noMicrophone);
    const mimeType = Object.keys(RECORDING_TYPES).find((type) => MediaRecorder.isTypeSupported(type));
    const sign = this.element.querySelector("[data-recording]");
    this.#recorder = new MediaRecorder(stream, { mimeType });
    this.#recorder.ondataavailable = ({ data }) => {
      this.#recorder = null;
      sign.hidden = true;
      for (const track of stream.getTracks()) track.stop();
      const file = new File([data], `recording.${RECORDING_TYPES[mimeType]}`, { type: mimeType });
      if (this.element.isConnected) this.editor.attach([file]);
    };
    this.#recorder.start();
    sign.hidden = false;
  }
}
