"""Helpers for the tests that drive the page in a browser."""

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
on_both_screens = pytest.mark.parametrize("screen", ["desktop", "phone"])
on_phone = pytest.mark.parametrize("screen", ["phone"])


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_view(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def open_puzzle(page, content, name="puzzle.ipuz"):
    open_view(page, "Grid")
    previous_url = page.url
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page).not_to_have_url(previous_url)
    expect(page.locator("#puzzle")).to_be_visible()


def expect_letters(page, letters):
    """`letters` has a character for each open cell, with a dot for an empty one."""
    cells = page.locator(".cell:not(.block) span")
    padded = letters.ljust(cells.count(), ".")
    expect(cells).to_have_text([letter.replace(".", "") for letter in padded])


def hold_requests(page, pattern):
    """Return a list that collects the matching requests, which wait until they are continued."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))
    return routes
