"""Word boxes, their completions, and what is offered for an unknown word."""

import re

from playwright.sync_api import expect

from tests.app.static.support import settled, visit


def offered(page):
    return page.locator("[role=option] > span")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_searching_by_keyboard_following_and_going_back(page, starter):
    visit(page, "neighbors", "sweden")
    page.locator("#word").fill("violi")
    expect(offered(page).first).to_have_text("violin")
    press(page, "ArrowDown", "Enter")
    settled(page, "violin")
    expect(page.locator("#word")).to_be_focused()
    nearest = starter.neighbors("violin")[0].word
    press(page, "Tab", "Tab", "Enter")
    settled(page, nearest)
    expect(page.locator("#word")).to_have_value(nearest)
    page.go_back()
    settled(page, "violin")
    page.locator(f".mark[aria-label='{nearest}'] text").click()
    settled(page, nearest)
    page.reload()
    settled(page, nearest)


def test_typing_goes_on_after_a_search(page):
    page.statuses = [404]
    visit(page, "neighbors", "sweden")
    page.locator("#word").fill("swed")
    press(page, "Enter", "e")
    settled(page, "“swed”")
    press(page, "n", "Enter")
    settled(page, "“sweden”")


def test_completion_ignores_case_and_finds_later_words(page):
    visit(page, "neighbors", model="shop")
    for typed, names in {
        "iphone 15": ["iPhone 15", "iPhone 15 Pro"],
        "organic": ["Organic Whole Milk", "Bag of Organic Bananas"],
        "молоко": ["Молоко 3,2%"],
        "case pink": ["Samsung Galaxy S24 Ultra Case Pink"],
    }.items():
        page.locator("#word").fill(typed)
        expect(offered(page)).to_have_text(names)


def test_enter_never_takes_a_stale_completion(page):
    visit(page, "neighbors", "sweden")
    page.locator("#word").fill("ca")
    expect(offered(page)).to_have_count(8)
    page.route(re.compile("match=cat"), lambda route: None)
    press(page, "ArrowDown", "t", "ArrowDown", "Enter")
    settled(page, "“cat”")


def test_tab_keeps_a_completion_and_only_the_last_box_submits(page):
    visit(page, "analogy", "“king”")
    address = page.url
    page.locator("#a").fill("franc")
    offered(page).get_by_text("france", exact=True).click()
    page.locator("#b").fill("pari")
    expect(offered(page).first).to_have_text("paris")
    press(page, "ArrowDown", "Tab")
    expect(page.locator("#c")).to_be_focused()
    assert page.url == address
    page.keyboard.type("swede")
    offered(page).get_by_text("sweden", exact=True).click()
    settled(page, "“france” is to “paris” as “sweden”")


def test_an_unknown_word_offers_suggestions(page):
    page.statuses = [404]
    visit(page, "analogy", a="france", b="paris", c="swedn")
    page.get_by_role("link", name="sweden", exact=True).click()
    expect(page.locator(".ranking .word").first).to_have_text("stockholm")
    expect(page.locator(".arrow")).to_have_count(2)
    for typed in ("Bag of Organic Banana", "bag of organic bananas", "Bag of Organic Bananas ", "bananas"):
        visit(page, "neighbors", model="shop", word=typed)
        expect(page.locator(".chips a")).to_have_text(["Bag of Organic Bananas"])
