import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import firth
from tests.app.static.stock import stock
from tests.support import needs, serving


@pytest.fixture(scope="package")
def browser():
    path = needs("chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )


@pytest.fixture(scope="package")
def showroom(shelf, tmp_path_factory):
    """The shelf, with a model of each sort that the explorer shows. A test may add a name of its own."""
    store = firth.Store(shutil.copytree(str(shelf), tmp_path_factory.mktemp("showroom") / "store"))
    stock(store)
    return store


@pytest.fixture(scope="package")
def site(showroom):
    with serving("--store", showroom, "--poll-seconds", 0.2) as client:
        yield client


@pytest.fixture
def page(browser, site):
    """Any console error fails a test. `page.statuses` lists the HTTP errors that it provokes, which Chromium logs."""
    errors = []
    with browser.new_context(base_url=str(site.base_url), reduced_motion="reduce") as context:
        page = context.new_page()
        page.statuses = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield page
    assert not [error for error in errors if not any(f"status of {status}" in error for status in page.statuses)]
