// The loss of each epoch, as a line.

import { svg } from "../../common/dom.js";

export const curve = (loss) => (width) => {
  const [low, high] = [Math.min(...loss), Math.max(...loss)];
  const x = (epoch) => 60 + ((width - 80) * epoch) / Math.max(loss.length - 1, 1);
  const y = (value) => 160 - (140 * (value - low)) / (high - low || 1);
  const labelled = (epoch) => epoch % Math.ceil(loss.length / 8) === 0;
  const shapes = [
    [...new Set([low, (low + high) / 2, high])].map((value) => [
      svg("line", { class: "grid", x1: 52, x2: width - 10, y1: y(value), y2: y(value) }),
      svg("text", { class: "tick", x: 46, y: y(value) + 4, "text-anchor": "end" }, value.toPrecision(3)),
    ]),
    svg("polyline", { class: "curve", points: loss.map((value, epoch) => `${x(epoch)},${y(value)}`).join(" ") }),
    loss.map(
      (value, epoch) =>
        labelled(epoch) && [
          svg("g", { class: "mark" }, svg("circle", { cx: x(epoch), cy: y(value), r: 4 })),
          svg("text", { class: "tick", x: x(epoch), y: 184, "text-anchor": "middle" }, String(epoch + 1)),
        ],
    ),
  ];
  return { height: 192, shapes };
};
