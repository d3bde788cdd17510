// Reports the taps, swipes and keys made inside a card's document, which its host cannot see.
const SWIPE_PX = 70;
const SLOP_PX = 10;
const CONTROLS = "a, button, input, textarea, select, label, summary, audio, video, [onclick]";
const TEXT_ENTRY = "input, textarea, select, [contenteditable]";
// Safari ends composition before the Enter that confirms it, and marks that key with this code.
const COMPOSING_KEY = 229;

const scrollsSideways = (element) =>
  Boolean(element) && (element.scrollWidth > element.clientWidth + 1 || scrollsSideways(element.parentElement));

export function watchGestures(view, emit) {
  let start = null;
  let dragged = false;
  const listen = (type, handle) => view.addEventListener(type, handle);

  listen("pointerdown", (event) => {
    dragged = false;
    const swipes = event.isPrimary && event.pointerType !== "mouse";
    start = swipes && !event.target.closest?.(TEXT_ENTRY) ? event : null;
  });
  // Screen coordinates stay true while the host moves the frame along with the finger.
  listen("pointermove", ({ screenX }) => {
    if (!start) return;
    dragged ||= Math.abs(screenX - start.screenX) > SLOP_PX;
    if (dragged) emit("drag", screenX - start.screenX);
  });
  const release = ({ type, screenX, screenY }) => {
    if (start && dragged) {
      const [across, down] = [screenX - start.screenX, screenY - start.screenY];
      emit("drag", 0);
      if (type === "pointerup" && Math.abs(across) > Math.max(SWIPE_PX, 1.5 * Math.abs(down))) {
        emit("swipe", across > 0 ? "right" : "left");
      }
    }
    start = null;
  };
  listen("pointerup", release);
  listen("pointercancel", release);
  // Chromium would carry a swipe on as an unseen fling, and spend the next tap on stopping it.
  const hold = (event) => {
    if (!start || !event.cancelable || scrollsSideways(start.target)) return;
    const [{ screenX, screenY }] = event.touches;
    if (Math.abs(screenX - start.screenX) > 1.5 * Math.abs(screenY - start.screenY)) event.preventDefault();
  };
  view.addEventListener("touchmove", hold, { passive: false });

  listen("click", ({ target, defaultPrevented, isTrusted }) => {
    if (!isTrusted || defaultPrevented || dragged || !target.isConnected) return;
    if (target.closest(CONTROLS) || view.getComputedStyle(target).cursor === "pointer") return;
    if (view.getSelection().isCollapsed) emit("tap");
  });

  listen("keydown", (event) => {
    const { key, code, target, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
    if (!event.isTrusted || event.isComposing || event.keyCode === COMPOSING_KEY) return;
    if (target.closest(TEXT_ENTRY)) {
      if (key === "Enter" && target.id === "typeans" && !repeat) emit("flip");
      return;
    }
    const presses = key === " " || key === "Enter";
    if (event.defaultPrevented || (presses && target.closest(CONTROLS))) return;
    if (presses) event.preventDefault();
    emit("key", { key, code, ctrlKey, metaKey, altKey, shiftKey, repeat });
  });
}
