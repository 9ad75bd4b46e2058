"""What comes with some words, in the explorer."""

from playwright.sync_api import expect

from tests.app.static.support import PHONE, cut_off, open_view, serious_violations, visit


def test_a_basket_grows_and_shrinks(page, showroom):
    model = showroom.load("trained")
    first, second = model.words[:2]

    def expect_prediction(*words):
        expect(page.locator(".ranking .word")).to_have_text([word for word, _ in model.predict(words, 16)])

    def enter(word, button):
        page.locator("#item").fill(word)
        page.get_by_role("button", name=button).click()

    page.set_viewport_size(PHONE)
    visit(page, "neighbors")
    open_view(page, "Comes with")
    page.locator("#model").select_option("trained")
    expect(page.locator("#status")).to_have_text("From trained@1.")
    enter(first, "Show")
    expect_prediction(first)
    enter(second, "Add")
    expect_prediction(first, second)
    enter("zzz", "Add")
    expect(page.locator(".warning")).to_contain_text("zzz")
    assert cut_off(page) == serious_violations(page) == []

    best = model.predict([first, second])[0].word
    page.locator(".ranking a").first.click()
    expect_prediction(first, second, best)
    page.get_by_role("link", name=f"{first} ×").click()
    expect_prediction(second, best)
    enter(f"{first}, {second},{best} , zzz", "Show")
    expect_prediction(first, second, best)
    expect(page.locator(".warning")).to_contain_text("zzz")
