import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from commands import run_server

expect.set_options(timeout=30_000)
SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}, "color_scheme": "light"},
    "phone": {"viewport": {"width": 375, "height": 600}, "color_scheme": "dark", "has_touch": True},
}


@pytest.fixture(scope="package")
def address():
    with run_server() as (_, url):
        yield url


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs the chromium package")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def screen():
    return "desktop"


@pytest.fixture
def page(browser, address, screen):
    """Any test fails on a script error, a foreign request, injected markup or a sideways scroll."""
    context = browser.new_context(base_url=address, **SCREENS[screen])
    errors, urls = [], []
    context.on("weberror", lambda event: errors.append(event.error))
    context.on("request", lambda request: urls.append(request.url))
    page = context.new_page()
    page.goto("/")
    yield page
    assert not errors
    assert all(url.startswith((address, "blob:", "data:")) for url in urls)
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    context.close()
