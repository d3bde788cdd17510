// The editor's requests. A refusal becomes an error whose message is fit to show.
const LONGEST_SIDE_PX = 2000;
const SMALL_PICTURE_BYTES = 500_000;
const JPEG_QUALITY = 0.86;

export class Refusal extends Error {}

export async function request(address, body) {
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
  const response = await fetch(address, { method: body ? "POST" : "GET", headers, body });
  if (response.status === 409) throw new Refusal(await response.text());
  if (!response.ok || response.headers.has("HX-Refresh")) throw new Error(response.statusText);
  return response;
}

export const requestJson = async (address, body) => (await request(address, body)).json();

/** Calls `task` once typing pauses, and `use` with its result unless a later call has begun. */
export function latestOnly(delayMs, task, use) {
  let timer;
  let turn = 0;
  return () => {
    const mine = ++turn;
    clearTimeout(timer);
    // What these fetch is only a convenience, so a failure leaves the last result showing.
    timer = setTimeout(() => task().then((result) => mine === turn && use(result), () => {}), delayMs);
  };
}

/** A phone's photo is many times larger than any card shows it. */
async function shrunk(file) {
  if (!/^image\/(jpeg|heic|heif)$/.test(file.type) || file.size < SMALL_PICTURE_BYTES) return file;
  const picture = await createImageBitmap(file).catch(() => null);
  if (!picture) return file;
  const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(picture.width, picture.height));
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: picture.width * scale, height: picture.height * scale });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  const smaller = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  return new File([smaller], file.name.replace(/(\.\w+)?$/, ".jpg"));
}

export async function upload(address, file) {
  const body = new FormData();
  body.append("file", await shrunk(file));
  return requestJson(address, body);
}
