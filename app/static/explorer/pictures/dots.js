// From a projection's points to dots in a frame.

import { DIRECTIONS, distance, grown, within } from "./geometry.js";

const APART = 13;
const SHORTEST_ARROW = 28;

/** Both axes have one scale, so distances and angles are as the projection gave them. */
export function dotsIn(frame, margin, points, arrows) {
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  const scale = Math.min((frame.width - 2 * margin.x) / extent(xs), (frame.height - 2 * margin.y) / extent(ys));
  const places = points.map(({ x, y }) => ({
    x: frame.width / 2 + (x - middle(xs)) * scale,
    y: frame.height / 2 - (y - middle(ys)) * scale,
  }));
  return parted(places, arrows, frame);
}

const extent = (values) => Math.max(...values) - Math.min(...values) || 1e-9;
const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;

/** Move each dot as little as it takes to be seen apart from the earlier ones, with room for its arrows. */
function parted(places, arrows, frame) {
  const dots = [];
  for (const [at, place] of places.entries()) {
    const partners = arrows.flatMap(({ from, to }) => (from === at ? [to] : to === at ? [from] : []));
    const isClear = (spot) =>
      within(frame, grown({ ...spot, width: 0, height: 0 }, APART / 2)) &&
      dots.every((dot, other) => distance(dot, spot) >= (partners.includes(other) ? SHORTEST_ARROW : APART));
    dots.push(nearestSpot(place, isClear, frame.height));
  }
  return dots;
}

function nearestSpot(place, isClear, reach) {
  for (let step = 0; step < reach; step += 2) {
    const spot = DIRECTIONS.map(({ x, y }) => ({ x: place.x + x * step, y: place.y + y * step })).find(isClear);
    if (spot) return spot;
  }
  return place;
}
