// The server's time, as well as this device can tell it. The device's own clock may be wrong.
const known = () => JSON.parse(localStorage.getItem("clock")) ?? { offset_ms: 0, contact_ms: 0 };

export function now() {
  const { offset_ms, contact_ms } = known();
  return Math.max(contact_ms, Date.now() + offset_ms);
}

// What the server needs to date a change, even if the clock is reset before the change is sent.
export const stamp = () => ({ device_ms: Date.now(), ...known() });

// The server read `serverMs` at some moment between two readings of the device's clock.
export function setByServer(serverMs, sentMs, receivedMs) {
  let { offset_ms } = known();
  // An offset that still fits is kept, so that a slow reply cannot reorder two answers.
  const fits = serverMs - receivedMs <= offset_ms && offset_ms <= serverMs - sentMs;
  if (!fits) offset_ms = serverMs - receivedMs;
  localStorage.setItem("clock", JSON.stringify({ offset_ms, contact_ms: serverMs }));
}
