"""Ways to move about the explorer."""

from urllib.parse import urlencode

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 700}


def settled(page, title=""):
    expect(page.locator("h1")).to_contain_text(title)
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def visit(page, view, title="", **params):
    """Go to an address, and wait for its own answer."""
    page.evaluate("document.getElementById('result')?.removeAttribute('aria-busy')")
    page.goto(f"/#/{view}?{urlencode(params)}")
    settled(page, title)


def open_view(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("[aria-current]")).to_have_text(name)
    settled(page)


def drawn(page):
    """The words in the picture."""
    page.wait_for_selector(".picture svg")
    return page.eval_on_selector_all("a.mark", "marks => marks.map((mark) => mark.getAttribute('aria-label'))")


def serious_violations(page):
    return [
        found["id"] for found in Axe().run(page).response["violations"] if found["impact"] in ("serious", "critical")
    ]


def cut_off(page):
    """The texts that overflow their elements, or the page."""
    return page.eval_on_selector_all(
        "main :is(.word, dd, td, h1, h2, p, text)",
        """all => all.filter((each) => {
            const { left, right } = each.getBoundingClientRect();
            const overflows = each instanceof HTMLElement && each.scrollWidth > each.clientWidth + 1;
            return overflows || left < 0 || right > innerWidth;
        }).map((each) => each.textContent)""",
    )
