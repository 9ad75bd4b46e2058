"""A word that has a title is shown by it, as text."""

import re

from playwright.sync_api import expect

from tests.app.static.stock import BAR_CODE
from tests.app.static.support import drawn, settled, visit

TITLE = re.compile(r"<b>Thing</b> \d+")


def test_every_view_shows_titles(page):
    for view in ("analogy", "relations", "compare"):
        visit(page, view, model="titled")
        assert all(map(TITLE.fullmatch, drawn(page)))
    visit(page, "predict", "Thing", model="titled")
    expect(page.locator(".ranking .word").first).to_contain_text(TITLE)
    visit(page, "card", model="titled")
    expect(page.get_by_role("row", name="code number")).to_be_visible()


def test_a_word_is_found_by_its_title(page, showroom):
    word = showroom.load("titled").words[12]
    visit(page, "neighbors", model="titled")
    page.locator("#word").fill("thing 12")
    page.get_by_role("option", name="<b>Thing</b> 12").click()
    settled(page, "Words near “<b>Thing</b> 12”")
    expect(page.locator("#word")).to_have_value(word)
    expect(page.locator(".details dd")).to_have_text(str(BAR_CODE))
    assert drawn(page)[0] == "<b>Thing</b> 12"
    assert page.locator("main b").count() == 0
