"""Collections in the explorer."""

from playwright.sync_api import expect

from tests.app.static.support import PHONE, cut_off, open_view, serious_violations, settled, visit
from tests.documents import HOSTILE


def expect_hits(page, hits):
    expect(page.locator(".hits h2")).to_have_text([hit.fields["title"] or hit.id for hit in hits])


def test_a_query_its_mode_and_more_like_a_result(page, showroom):
    faq = showroom.load("faq")
    page.set_viewport_size(PHONE)
    visit(page, "neighbors")
    open_view(page, "Search")
    expect(page.get_by_text("Search 7 documents")).to_be_visible()
    page.get_by_label("Query").fill("truck")
    page.keyboard.press("Enter")
    expect_hits(page, faq.search("truck", 20))
    first = page.locator(".hits li").first
    assert first.locator("h2").text_content() == HOSTILE
    assert first.locator("dd").all_inner_texts() == ["sv", "2022"]
    assert page.locator("main img").count() == 0
    page.locator("summary").click()
    expect(page.get_by_text("and the end")).to_be_visible()
    assert cut_off(page) == serious_violations(page) == []

    page.locator("#mode").select_option("lexical")
    expect_hits(page, faq.search("truck", 20, mode="lexical"))
    page.get_by_role("link", name="More like this").click()
    settled(page, "like “bus”")
    page.locator("#mode").select_option("vector")
    expect_hits(page, faq.search(like="bus", k=20, mode="vector"))
    visit(page, "search", model="faq", q="qqqq")
    expect(page.get_by_text("Nothing was found")).to_be_visible()


def test_a_name_of_the_other_kind_opens_a_view_that_suits_it(page):
    for view in ("neighbors", "predict", "analogy", "relations", "compare"):
        visit(page, view, "Search", model="faq", word="car")
    open_view(page, "Model card")
    expect(page.locator(".facts div").first).to_have_text("Documents7")
    expect(page.locator(".remark")).to_contain_text("indexed with starter@1")
    open_view(page, "Compare")
    expect(page.locator("#left")).not_to_contain_text("faq")
    page.locator("#model").select_option("faq")
    settled(page, "Search")
    for view in ("search", "predict"):
        visit(page, view, "sweden", model="starter", q="car")
