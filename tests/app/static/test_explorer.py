"""The explorer in headless Chromium. Any console error fails a test."""

import itertools
import json
import re
import subprocess
from dataclasses import replace
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from firth.manifest import Manifest
from firth.text.tokenizer import Tokenizer
from tests.app.conftest import AWKWARD
from tests.support import needs, nginx, random_model, serving

VIEWS = ["Neighbours", "Analogies", "Relations", "Compare", "Model card"]


@pytest.fixture(scope="module")
def browser():
    path = needs("chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )


@pytest.fixture
def page(browser, api):
    """`page.statuses` lists the HTTP errors that a test provokes, which Chromium itself logs."""
    with browser.new_context(base_url=str(api.base_url)) as context:
        page, errors = context.new_page(), []
        page.statuses = []
        page.on(
            "console", lambda message: message.type == "error" and errors.append(f"{message.text} {message.location}")
        )
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield page
    assert not [error for error in errors if not any(f"status of {status}" in error for status in page.statuses)]


def settled(page, title):
    expect(page.locator("h1")).to_contain_text(title)
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def open_view(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("[aria-current]")).to_have_text(name)
    settled(page, "")
    page.wait_for_selector(".picture svg")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_every_view_is_legible_accessible_and_can_be_saved(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    assert "default-src 'none'" in page.goto("/").headers["content-security-policy"]
    settled(page, "sweden")
    for name in reversed(VIEWS):
        open_view(page, name)
        labels = page.eval_on_selector_all(
            "svg text", "all => all.map((text) => text.getBoundingClientRect().toJSON())"
        )
        assert len(labels) >= 4
        for a, b in itertools.combinations(labels, 2):
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] - 1 <= b["top"]
                or b["bottom"] - 1 <= a["top"]
            )
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert [v["id"] for v in Axe().run(page).response["violations"] if v["impact"] in ("serious", "critical")] == []
        with page.expect_download() as download:
            page.get_by_role("button", name="Save picture").click()
        assert len(ElementTree.parse(download.value.path()).findall(".//{*}text")) == len(labels)
        expect(page.locator("code")).to_contain_text("curl 'http://127.0.0.1")


def test_searching_by_keyboard_following_and_going_back(page, starter):
    page.goto("/")
    settled(page, "sweden")
    page.get_by_role("combobox", name="Word").fill("violi")
    expect(page.get_by_role("option").filter(has_text="violin").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    settled(page, "violin")
    expect(page.locator("#word")).to_be_focused()
    nearest = starter.neighbors("violin")[0].word
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    settled(page, nearest)
    page.go_back()
    settled(page, "violin")
    page.locator(f".mark[aria-label='{nearest}'] text").click()
    settled(page, nearest)
    page.reload()
    settled(page, nearest)


def test_an_unknown_word_offers_suggestions(page):
    page.statuses = [404]
    page.goto("/#/analogy?a=france&b=paris&c=swedn")
    page.get_by_role("link", name="sweden", exact=True).click()
    expect(page.locator(".ranking .word").first).to_have_text("stockholm")
    expect(page.locator(".arrow")).to_have_count(2)


def test_relations_and_comparison(page, shelf):
    page.goto("/#/relations")
    page.get_by_label("Pairs or chains").fill("good better best\nsweden, stockholm\nzzzz yyyy")
    page.get_by_role("button", name="Draw").click()
    expect(page.locator(".arrow")).to_have_count(3)
    expect(page.locator(".warning")).to_contain_text("zzzz, yyyy")
    page.goto("/#/compare?model=awkward&word=a")
    old, new = ({word for word, _ in shelf.load(f"awkward@{n}").neighbors("a", 15)} for n in (1, 2))
    expect(page.locator(".tie")).to_have_count(len(old & new))
    expect(page.locator(".tinted")).to_have_count(len(old ^ new))


def test_awkward_words_stay_text_and_can_be_followed(page, shelf):
    for word in AWKWARD:
        start = shelf.load("awkward").neighbors(word)[0].word
        page.goto(f"/#/neighbors?{urlencode({'model': 'awkward', 'word': start})}")
        settled(page, f"“{start}”")
        page.locator(".ranking").get_by_text(word, exact=True).click()
        settled(page, f"“{word}”")
        assert page.locator("main img").count() == 0
        assert (
            json.loads(subprocess.check_output(f"{page.locator('code').inner_text()} -s --noproxy '*'", shell=True))[
                "word"
            ]
            == word
        )


def test_a_slow_reply_never_overwrites_a_later_one(page, starter):
    held = []
    page.route(re.compile("neighbors.word=cat"), lambda route: held.append(route))
    with page.expect_request(re.compile("neighbors.word=cat")):
        page.goto("/#/neighbors?word=cat")
    page.goto("/#/neighbors?word=violin")
    settled(page, "violin")
    held[0].continue_()
    page.wait_for_timeout(500)
    assert page.locator(".ranking .word").first.inner_text() == starter.neighbors("violin")[0].word


def test_the_key_is_asked_for_under_a_proxy_prefix(page, shelf):
    page.statuses = [401]
    with (
        serving("--store", shelf, "--root-path", "/words", "--api-key", "s3cret") as api,
        nginx(api, prefix="/words/") as proxy,
    ):
        page.goto(str(proxy.base_url))
        page.get_by_label("API key", exact=True).fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That key was refused")).to_be_visible()
        page.get_by_label("API key", exact=True).fill("s3cret")
        page.keyboard.press("Enter")
        settled(page, "sweden")
        expect(page.locator("code")).to_contain_text(re.compile(r"/words/neighbors.*Bearer \$FIRTH_API_KEY"))
        page.get_by_role("link", name="API reference").click()
        expect(page.get_by_text("/odd-one-out")).to_be_visible()


def test_an_empty_store_says_so(page):
    with serving("--store", "empty") as api:
        page.goto(str(api.base_url))
        expect(page.get_by_text("No model is live yet")).to_be_visible()


def test_the_card_tells_how_a_model_was_made(page, store):
    teacher = {"name": "Org/encoder", "revision": "751bff3", "licence": "apache-2.0", "file": "onnx/model.onnx"}
    teacher |= {"trust": 0.85, "tokens": 12000, "overruled": 7}
    manifest = Manifest("word2vec", {"architecture": "cbow"}, {"tokens": 5000}, teacher=teacher)
    model = random_model().replace(manifest=manifest, tokenizer=Tokenizer(keep_case=True), idf=np.ones(300, "f4"))
    store.publish("news", model)
    update = replace(manifest, corpus={"tokens": 40}, parent="news@1", update={"continued": False, "new_words": 3})
    store.publish("news", model.replace(manifest=update))
    with serving("--store", store) as api:
        page.goto(f"{api.base_url}#/card")
        settled(page, "About news")
        terms = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))
        assert terms.pop("pooling").startswith("idf")
        assert terms.items() >= {"Method": "word2vec", "architecture": "cbow", "keep case": "yes"}.items()
        assert terms.items() >= {"name": "Org/encoder", "revision": "751bff3", "licence": "apache-2.0"}.items()
        assert terms.items() >= {"trust": "85%", "tokens read": "12,000", "Tokens in this update": "40"}.items()
        expect(page.locator(".remark")).to_have_text("An update of news@1. Its vectors were kept. New words: 3.")
        page.goto(f"{api.base_url}#/card?model=starter@1")
        expect(page.get_by_role("row", name="men.tsv")).to_contain_text("Spearman")
        expect(page.get_by_role("heading", name="Teacher")).to_have_count(0)
