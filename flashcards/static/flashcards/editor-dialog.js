// Edits a note over the page that shows it, so that study goes on from the same card.
import { refreshPreviews } from "./card-preview.js";
import { Editor, fetchEditor } from "./editor/editor.js";
import { toast } from "./site.js";

const styles = Object.assign(document.createElement("link"), {
  rel: "stylesheet",
  href: new URL("editor/editor.css", import.meta.url),
});
const styled = new Promise((resolve) => (styles.onload = styles.onerror = resolve));
document.head.append(styles);

/** Resolves when the dialog closes, to whether the note was saved. */
export async function editNote(noteId) {
  const element = await fetchEditor(`/notes/${noteId}/?dialog`).catch(() => null);
  if (!element) {
    toast(document.getElementById("toasts").dataset.unreachable);
    return false;
  }
  await styled;
  const dialog = Object.assign(document.createElement("dialog"), { className: "sheet editor-sheet" });
  dialog.setAttribute("aria-labelledby", "editor-title");
  // The page's own shortcuts must not hear what is typed here.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.append(element);
  document.body.append(dialog);
  window.htmx?.process(element);
  const editor = new Editor(element, { onSaved: () => dialog.close("saved") });
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  editor.close();
  dialog.remove();
  refreshPreviews();
  return dialog.returnValue === "saved";
}
