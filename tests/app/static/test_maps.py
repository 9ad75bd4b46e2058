"""The geometry of many seeded maps, as the browser has drawn them."""

import json
import math

import numpy as np
import pytest

from tests.app.static.stock import PRODUCTS

MAPS = 40
MEASURE = """async ([maps, width]) => {
  const { wordMap } = await import("./static/explorer/pictures/map.js");
  const { drawing } = await import("./static/explorer/pictures/picture.js");
  const numbers = (shape, ...names) => shape && names.map((name) => shape[name].baseVal.value);
  const opened = (x, y) => {
    const link = document.elementFromPoint(x, y).closest("a");
    return link && new URLSearchParams(link.getAttribute("href").split("?")[1]).get("word");
  };
  const mark = (shape) => {
    const { left, top, right, bottom } = shape.querySelector("text").getBoundingClientRect();
    const lines = [...shape.querySelectorAll("tspan")].map((line) => line.getBoundingClientRect());
    const dot = numbers(shape.querySelector("circle"), "cx", "cy");
    const along = ({ x, y, width, height }) => [0.1, 0.5, 0.8].map((at) => [x + at * width, y + height / 2]);
    return {
      dot,
      box: [left, top, right, bottom],
      leader: numbers(shape.querySelector("line"), "x1", "y1", "x2", "y2"),
      text: shape.querySelector("text").textContent,
      opens: [...new Set([dot, ...lines.flatMap(along)].map((spot) => opened(...spot)))],
    };
  };
  const ends = (arrow) => {
    const head = arrow.querySelector("path").getBBox();
    const tips = [0, head.x + head.width].map((x) => new DOMPoint(x, 0).matrixTransform(arrow.getScreenCTM()));
    return tips.map(({ x, y }) => [x, y]);
  };
  return JSON.stringify(JSON.parse(maps).map(({ points, arrows }) => {
    const picture = drawing("A map", width, wordMap(points, arrows)(width));
    document.body.replaceChildren(picture);
    const all = (selector) => [...picture.querySelectorAll(selector)];
    return { height: picture.height.baseVal.value, marks: all(".mark").map(mark), arrows: all(".arrow").map(ends) };
  }));
}"""


def seeded_map(seed, vocabulary):
    """Words or product names; spread, clumped, in a row or all at one place; with arrows or without."""
    random = np.random.default_rng(seed)
    count = 120 if seed == 0 else random.choice([2, 4, 9, 14, 17, 17, 30])
    names = vocabulary if seed % 3 != 1 else [f"{name} {size}" for name in PRODUCTS for size in ("S", "XL")]
    words = random.choice(names, count, replace=False).tolist()
    spread = random.choice([1, 1, 0.3, 0.05, 0])
    places = random.normal(size=(3, 2))[random.integers(3, size=count)] + spread * random.normal(size=(count, 2))
    places[:, 1] *= seed % 7 != 6
    points = [{"word": word, "x": x, "y": y} for word, (x, y) in zip(words, places.tolist(), strict=True)]
    points[0]["strong"] = True
    arrows = [{"from": at, "to": at + 1} for at in range(0, count - 1, 2) if seed % 2 == 0]
    return {"points": points, "arrows": arrows}


def distances(points, boxes):
    """From each box (a row) to each point (a column)."""
    nearest = np.clip(points, boxes[:, None, :2], boxes[:, None, 2:])
    return np.linalg.norm(nearest - points, axis=2)


def check_labels(marks):
    dots = np.array([mark["dot"] for mark in marks])
    boxes = np.array([mark["box"] for mark in marks])
    from_edge = distances(dots, boxes)
    from_centre = np.linalg.norm((boxes[:, None, :2] + boxes[:, None, 2:]) / 2 - dots, axis=2)
    assert from_edge.min() > 5, "a label covers a dot"
    for at, mark in enumerate(marks):
        if mark["leader"]:
            line = np.linspace(mark["leader"][:2], mark["leader"][2:], 200)
            away = distances(line, boxes)
            assert line[0] == pytest.approx(dots[at])
            assert away[at, -1] < 5 < 15 < away[at, 0], "a leader does not reach its label, or is too short to see"
            assert np.delete(away, at, axis=0).min() > 0, "a leader crosses another label"
        else:
            assert np.delete(from_edge[at], at).min() > 1.4 * from_edge[at, at], "a label is near another dot"
            assert from_centre[at].argmin() == at


@pytest.mark.parametrize("width", [730, 332])
def test_each_label_belongs_to_its_dot_and_every_pair_is_joined(page, starter, width):
    maps = [seeded_map(seed, starter.words[500:3000]) for seed in range(MAPS)]
    page.route("**/main.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto("/")
    page.set_viewport_size({"width": width, "height": 4000})
    measured = json.loads(page.evaluate(MEASURE, [json.dumps(maps), width]))
    for given, found in zip(maps, measured, strict=True):
        words = [point["word"] for point in given["points"]]
        marks = found["marks"]
        assert [mark["text"] for mark in marks] == words
        assert [mark["opens"] for mark in marks] == [[word] for word in words]
        corners = np.reshape([mark["box"] for mark in marks], (-1, 2))
        assert corners.min() >= 0
        assert (corners <= [width, found["height"]]).all()
        check_labels(marks)
        for arrow, (tail, tip) in zip(given["arrows"], found["arrows"], strict=True):
            assert math.dist(tail, marks[arrow["from"]]["dot"]) < 1
            assert math.dist(tip, marks[arrow["to"]]["dot"]) < 7
            assert math.dist(tail, tip) > 20
