// Points are {x, y}, boxes {x, y, width, height}, and segments a pair of points.

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

export const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

export const centre = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

export const nearestIn = ({ x, y, width, height }, point) => ({
  x: clamp(point.x, x, x + width),
  y: clamp(point.y, y, y + height),
});

export const grown = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export const within = (frame, { x, y, width, height }) =>
  x >= 0 && y >= 0 && x + width <= frame.width && y + height <= frame.height;

/** Which side of a segment's line a point is on. */
const side = ([a, b], x, y) => Math.sign((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x));

const straddles = ([a, b], line) => side(line, a.x, a.y) !== side(line, b.x, b.y);

export const cross = (one, other) => straddles(one, other) && straddles(other, one);

export function passesThrough(segment, box) {
  const [a, b] = segment;
  const span = {
    x: Math.min(a.x, b.x),
    y: Math.min(a.y, b.y),
    width: Math.abs(a.x - b.x),
    height: Math.abs(a.y - b.y),
  };
  if (!overlap(span, box)) return false;
  const sides = [box.x, box.x + box.width].flatMap((x) => [box.y, box.y + box.height].map((y) => side(segment, x, y)));
  return new Set(sides).size > 1;
}

/** Unit vectors all round, the most level ones first. */
export const DIRECTIONS = [0, 180, 90, 270, 22, 338, 158, 202, 45, 315, 135, 225, 68, 292, 112, 248].map((degrees) => ({
  x: Math.cos((degrees * Math.PI) / 180),
  y: -Math.sin((degrees * Math.PI) / 180),
}));
