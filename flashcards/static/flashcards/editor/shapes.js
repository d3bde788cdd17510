// Masks as a note stores them: one cloze deletion each, measured in fractions of the picture.
const DELETION = /\{\{c([\d,]+)::image-occlusion:(\w+):(.*?)\}\}/gs;
const ANGLE_STEPS_PER_TURN = 10_000;

const short = (value) => Number(value.toFixed(4)).toString().replace(/^0\./, ".");

/** A box around the points, with each point as a fraction of that box. */
export function outlineOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  return { left, top, width, height, points: points.map(([x, y]) => [(x - left) / (width || 1), (y - top) / (height || 1)]) };
}

export function readShapes(field) {
  return Array.from(field.matchAll(DELETION), ([source, number, kind, rest]) => {
    const pairs = (rest.match(/(?:\\.|[^:\\])+/gs) ?? []).map((pair) => pair.split(/=(.*)/s));
    const properties = Object.fromEntries(pairs);
    const value = (name) => Number(properties[name]) || 0;
    const shape = { source, number, kind, properties, turn: value("angle") / ANGLE_STEPS_PER_TURN };
    if (kind === "polygon") {
      Object.assign(shape, outlineOf((properties.points ?? "0,0").trim().split(" ").map((point) => point.split(",").map(Number))));
    }
    shape.width ??= 2 * value("rx") || value("width") || 0.1;
    shape.height ??= 2 * value("ry") || value("height") || 0.05;
    return "left" in properties ? { ...shape, left: value("left"), top: value("top") } : { left: 0, top: 0, ...shape };
  });
}

/** A shape that still has its `source` was not touched, and is written back as it came. */
export function writeShapes(shapes) {
  const write = ({ number, kind, properties, left, top, width, height, points }) => {
    const sizes = {
      rect: () => ({ width: short(width), height: short(height) }),
      ellipse: () => ({ rx: short(width / 2), ry: short(height / 2) }),
      polygon: () => ({ points: points.map(([x, y]) => `${short(left + x * width)},${short(top + y * height)}`).join(" ") }),
    };
    const all = { ...properties, left: short(left), top: short(top), ...sizes[kind]?.() };
    const text = Object.entries(all).filter(([, value]) => value !== undefined).map((pair) => pair.join("=")).join(":");
    return `{{c${number}::image-occlusion:${kind}:${text}}}`;
  };
  return shapes.map((shape) => `${shape.source ?? write(shape)}<br>`).join("");
}
