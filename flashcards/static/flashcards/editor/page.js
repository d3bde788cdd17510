import { Editor } from "./editor.js";

const editor = new Editor(document.querySelector("[data-editor]"));

// On a phone, the keyboard would cover the page before it had been seen.
if (editor.isNew && !editor.masks && matchMedia("(pointer: fine)").matches) {
  editor.current.ready.then(() => document.activeElement === document.body && editor.current.focus());
}

// A picture pasted outside the fields is for the masks.
document.addEventListener("paste", ({ clipboardData: { files }, defaultPrevented }) => {
  const picker = document.querySelector("[data-masks] [type=file]");
  if (!picker || defaultPrevented || !files.length) return;
  picker.files = files;
  picker.dispatchEvent(new Event("change"));
});
