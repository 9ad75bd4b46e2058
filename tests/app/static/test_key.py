"""The API key in both pages, through the shipped proxy and under a prefix."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.static.support import settled
from tests.support import nginx


@pytest.fixture(scope="module")
def proxied(guarded):
    with nginx(guarded, prefix="/words/") as proxy:
        yield str(proxy.base_url)


def give_key(page, key):
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")


def cancel_then_fail_then_succeed(page, address):
    page.statuses = [401]
    page.goto(address)
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Loading…")).to_have_count(0)
    page.get_by_role("button", name="Try again").click()
    give_key(page, "wröng €")
    expect(page.get_by_text("That key was refused")).to_be_visible()
    page.reload()
    give_key(page, " “s3cret” ")


def try_out(page, method, path):
    """The status that an operation's example gets."""
    operation = page.locator(f".opblock-{method}", has=page.locator(f"[data-path='{path}']"))
    operation.locator(".opblock-summary-control").click()
    with page.expect_response(re.compile("/words/")) as reply:
        operation.get_by_role("button", name="Execute").click()
    return reply.value.status


def test_the_explorer_asks_for_the_key_and_shares_it(page, proxied):
    cancel_then_fail_then_succeed(page, proxied)
    settled(page, "sweden")
    expect(page.locator("code")).to_contain_text(re.compile(r"/words/neighbors.*Bearer \$FIRTH_API_KEY"))
    page.get_by_role("link", name="API reference").click()
    assert try_out(page, "get", "/neighbors") == 200


def test_the_reference_asks_for_the_key_and_its_examples_work(page, proxied):
    cancel_then_fail_then_succeed(page, f"{proxied}docs/")
    assert try_out(page, "post", "/v1/embeddings") == 200
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_role("button", name="Remove authorization").click()
    page.locator(".auth-container input").fill("‘s3cret’")
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    assert try_out(page, "get", "/similarity") == 200
