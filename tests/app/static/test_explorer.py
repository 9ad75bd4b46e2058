"""Every view, and the ways between them."""

import itertools
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.app.conftest import AWKWARD
from tests.app.static.stock import CASES, LONG_NAME, PRODUCTS, TEACHER
from tests.app.static.support import PHONE, cut_off, drawn, open_view, serious_violations, settled, visit
from tests.support import random_model, serving, small, wait_for

NAMED_IN_PICTURE = {
    "Model card": ["About starter", "epochs"],
    "Compare": ["“sweden”", "cosine"],
    "Relations": ["relation", "Across: the mean direction"],
    "Analogies": ["“king”", "PCA"],
    "Neighbours": ["“sweden”", "PCA"],
}


def overlap(a, b):
    side_by_side = a["right"] <= b["left"] or b["right"] <= a["left"]
    return not (side_by_side or a["bottom"] - 1 <= b["top"] or b["bottom"] - 1 <= a["top"])


def saved_text(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save picture").click()
    return ["".join(text.itertext()) for text in ElementTree.parse(download.value.path()).findall(".//{*}text")]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_every_view_is_legible_accessible_and_can_be_saved(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    assert "default-src 'none'" in page.goto("/").headers["content-security-policy"]
    settled(page, "sweden")
    for name, named in NAMED_IN_PICTURE.items():
        open_view(page, name)
        page.wait_for_selector(".picture svg")
        texts = page.locator("svg text")
        boxes = texts.evaluate_all("all => all.map((text) => text.getBoundingClientRect().toJSON())")
        assert len(boxes) >= 4
        assert not any(itertools.starmap(overlap, itertools.combinations(boxes, 2)))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert serious_violations(page) == []
        heading, *labels, caption = saved_text(page)
        assert labels == texts.all_text_contents()
        assert [part for part in ["starter@1", *named] if part not in heading + caption] == []
        expect(page.locator("code")).to_contain_text("curl 'http://127.0.0.1")
        assert re.search("model=starter.*&version=1", page.url)


def test_every_name_can_be_read_on_a_phone(page):
    page.set_viewport_size(PHONE)
    visit(page, "neighbors", model="shop", word=CASES[0])
    assert {*page.locator(".ranking .word").all_inner_texts(), CASES[0]} == set(PRODUCTS)
    assert sorted(drawn(page)) == sorted(page.locator(".mark text").all_text_contents()) == sorted(PRODUCTS)
    assert cut_off(page) == []

    visit(page, "compare", model=LONG_NAME, word=CASES[0])
    assert drawn(page) == [text.lstrip("+−\xa0") for text in page.locator(".mark text").all_text_contents()]
    assert page.locator("text.heading").all_text_contents() == [f"{LONG_NAME}@2", f"{LONG_NAME}@1"]
    expect(page.locator("#left option:checked")).to_have_text(re.compile("^.{1,30}@2$"))
    assert cut_off(page) == []


def test_switching_models_always_leaves_something_to_explore(page):
    for view in ("neighbors", "analogy", "relations", "compare"):
        visit(page, view, model="starter")
        page.locator("#model").select_option("shop")
        expect(page.locator("code")).to_contain_text("shop")
        assert set(drawn(page)) <= set(PRODUCTS)
        assert len(drawn(page)) >= 4
    visit(page, "neighbors", model="shop", word="Jam")
    page.locator("#model").select_option(LONG_NAME)
    expect(page.locator("#status")).to_contain_text(LONG_NAME)
    settled(page, "Jam")


def test_following_a_word_starts_at_the_top_and_the_logo_keeps_the_model(page):
    page.set_viewport_size(PHONE)
    visit(page, "neighbors", model="shop", word="Jam")
    last = page.locator(".ranking .word").last
    word = last.inner_text()
    last.click()
    settled(page, word)
    assert page.evaluate("scrollY") == 0
    visit(page, "card", model="shop")
    page.get_by_role("link", name="Firth").click()
    settled(page, "Words near")
    expect(page.locator("#status")).to_have_text("From shop@1.")


def test_an_open_page_follows_the_live_version_and_a_shared_one_keeps_its_own(page, showroom):
    page.statuses = [404]
    page.clock.install()

    def polled(status):
        page.clock.run_for(2000)
        return page.locator("#status").inner_text() == status

    visit(page, "relations", model="fresh", chains="w1 w2")
    expect(page.get_by_text("No such model")).to_be_visible()
    showroom.publish("fresh", random_model())
    wait_for(lambda: polled("From fresh@1."))
    shared = page.url
    showroom.publish("fresh", random_model(seed=1))
    wait_for(lambda: polled("From fresh@2."))
    page.goto(shared)
    expect(page.locator(".remark")).to_have_text("This is fresh@1. The live version is fresh@2.")
    expect(page.locator("#status")).to_have_text("From fresh@1.")


def test_an_empty_store_says_so_until_it_has_a_model(page, store):
    with serving("--store", store, "--poll-seconds", 0.2) as api:
        page.goto(str(api.base_url))
        expect(page.get_by_text("No model is live yet")).to_be_visible()
        store.publish("first", small(only=[1, 0]))
        settled(page, "only")
        page.close()


def test_compare_marks_what_changed_and_offers_every_version(page, showroom):
    visit(page, "compare", model="awkward", word="a")
    old, new = ({word for word, _ in showroom.load(f"awkward@{n}").neighbors("a", 15)} for n in (1, 2))
    expect(page.locator(".tie")).to_have_count(len(old & new))
    expect(page.locator(".tinted")).to_have_count(len(old ^ new))

    visit(page, "compare", model="shop", word="Jam")
    expect(page.get_by_label("Before")).to_have_value("shop@1")
    page.get_by_label("After").select_option("draft@1")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("text.heading")).to_have_text(["shop@1", "draft@1"])


def test_the_card_tells_how_a_model_was_made(page):
    visit(page, "card", model="news")
    terms = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))
    assert terms["pooling"].startswith("idf")
    assert terms.items() >= {"Method": "word2vec", "architecture": "cbow", "keep case": "yes"}.items()
    assert terms.items() >= (TEACHER | {"trust": "85%", "tokens read": "12,000", "Tokens in this update": "40"}).items()
    expect(page.locator(".remark")).to_have_text("An update of news@1. Its vectors were kept. New words: 3.")
    visit(page, "card", model="starter")
    expect(page.get_by_role("row", name="men.tsv")).to_contain_text("Spearman")
    expect(page.get_by_role("heading", name="Teacher")).to_have_count(0)


def test_awkward_words_stay_text_and_can_be_followed(page, showroom):
    for word in AWKWARD:
        start = showroom.load("awkward").neighbors(word)[0].word
        visit(page, "neighbors", f"“{start}”", model="awkward", word=start)
        page.locator(".ranking").get_by_text(word, exact=True).click()
        settled(page, f"“{word}”")
        assert page.locator("main img").count() == 0
        command = f"{page.locator('code').inner_text()} -s --noproxy '*'"
        assert json.loads(subprocess.check_output(command, shell=True))["word"] == word


def test_a_slow_reply_never_overwrites_a_later_one(page, starter):
    held = []
    page.route(re.compile("neighbors.word=cat"), lambda route: held.append(route))
    with page.expect_request(re.compile("neighbors.word=cat")):
        page.goto("/#/neighbors?word=cat")
    visit(page, "neighbors", "violin", word="violin")
    held[0].continue_()
    page.wait_for_timeout(500)
    assert page.locator(".ranking .word").first.inner_text() == starter.neighbors("violin")[0].word
