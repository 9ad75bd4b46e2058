"""Relations, as people write them."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.static.support import drawn, settled, visit
from tests.support import units

CAPITALS = {
    "france - paris": ["france", "paris"],
    "italy->rome": ["italy", "rome"],
    "sweden: stockholm": ["sweden", "stockholm"],
    "spain;madrid;": ["spain", "madrid"],
    "japan = tokyo": ["japan", "tokyo"],
    '"poland", "warsaw"': ["poland", "warsaw"],
    "“china” “beijing”": ["china", "beijing"],
    "Russia\tMoscow": ["russia", "moscow"],
    "cuba havana; peru lima": ["cuba", "havana", "peru", "lima"],
    "man : king :: woman : queen": ["man", "king", "woman", "queen"],
}
PRODUCTS = {
    "Молоко 3,2%, Organic Whole Milk": ["Молоко 3,2%", "Organic Whole Milk"],
    "Tea - Earl Grey -> Jam": ["Tea - Earl Grey", "Jam"],
    '"12"" Pizza",iPhone 15': ['12" Pizza', "iPhone 15"],
    "iPhone 15 Pro - USB-C Cable": ["iPhone 15 Pro", "USB-C Cable"],
}


@pytest.mark.parametrize(("model", "lines"), [("starter", CAPITALS), ("shop", PRODUCTS)])
def test_any_usual_separator_will_do(page, model, lines):
    visit(page, "relations", model=model, chains="\n".join(lines))
    words = [word for chain in lines.values() for word in chain]
    assert drawn(page) == words
    expect(page.locator(".arrow")).to_have_count(len(words) // 2)
    expect(page.locator(".warning")).to_have_count(0)


def test_the_known_part_of_a_chain_is_drawn(page):
    visit(page, "relations")
    page.get_by_label("Pairs or chains").fill("slow slower slowestt\ngood zzzz best\nxxxx yyyy")
    page.get_by_role("button", name="Draw").click()
    expect(page.locator(".warning")).to_contain_text("slowestt, zzzz, xxxx, yyyy")
    assert drawn(page) == ["slow", "slower", "good", "best"]
    expect(page.locator(".arrow")).to_have_count(2)
    page.get_by_role("link", name="adjective – comparative – superlative").click()
    expect(page.locator(".warning")).to_have_count(0)
    settled(page)
    assert {"fast", "faster", "fastest"} <= set(drawn(page))


def test_the_plane_shows_every_step_and_the_caption_how_alike_they_are(page, starter):
    pairs = [("france", "paris"), ("italy", "rome"), ("sweden", "stockholm"), ("fast", "faster")]
    visit(page, "relations", chains="france paris\nitaly rome\nsweden stockholm\nfast faster fastest")
    expect(page.locator(".arrow")).to_have_count(5)
    places = page.eval_on_selector_all("circle", "dots => dots.map((dot) => dot.cx.baseVal.value)")
    x = dict(zip(drawn(page), places, strict=True))
    assert min(x[b] - x[a] for a, b in pairs) > 28

    steps = units([starter.vector(b, unit=True) - starter.vector(a, unit=True) for a, b in pairs])
    cosine = (steps @ steps.T)[np.triu_indices(4, 1)].mean()
    expect(page.locator(".caption")).to_contain_text(f"mean cosine is {cosine:.2f}")
