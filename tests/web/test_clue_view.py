"""The Clue view, in Debian's Chromium."""

import re

import pytest
from playwright.sync_api import expect

from headword import Solver
from pages import MARKUP, click_button, hold_requests, on_both_screens

ANSWERS = "#answers b"


def read_boxes(page):
    script = "all => all.map(box => (box.firstChild.value || '?') + box.dataset.mark).join('')"
    return page.locator("#boxes span").evaluate_all(script)


def paste_text(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+V")


@on_both_screens
def test_answers_follow_the_clue_and_its_letters(page):
    expect(page.locator("#clue-empty")).to_be_visible()
    page.keyboard.type("Big cat (4)")
    page.get_by_label("Letter 1").focus()
    page.keyboard.type("pu")
    expect(page.locator(ANSWERS).first).to_have_text("puma")
    page.reload()
    expect(page.locator(ANSWERS).first).to_have_text("puma")
    assert read_boxes(page) == "pu??"


def test_back_returns_to_each_earlier_query(page):
    queries = {"Garlic unit (5)": "clove", "Capital of Norway (4)": "Oslo", "Big cat (5)": "tiger"}
    for clue, answer in queries.items():
        page.fill("#clue", clue)
        expect(page.locator(ANSWERS).first).to_have_text(answer)
    for clue, answer in reversed(queries.items()):
        expect(page.locator("#clue")).to_have_value(clue)
        expect(page.locator(ANSWERS).first).to_have_text(answer)
        page.go_back()
    expect(page.locator("#clue-empty")).to_be_visible()


@on_both_screens
def test_pattern_lists_every_match_on_scrolling(page):
    expected = [answer.answer for answer in Solver().solve("", "?a?e?s", n=None)]
    page.keyboard.type("?a?e?s")
    expect(page.locator("#clue-status")).to_contain_text(f"{len(expected)} matches")
    while (count := page.locator(ANSWERS).count()) < len(expected):
        page.locator(ANSWERS).last.scroll_into_view_if_needed()
        expect(page.locator(ANSWERS)).not_to_have_count(count)
    expect(page.locator(ANSWERS)).to_have_text(expected)


def test_description_has_meanings_and_a_filter(page):
    page.fill("#clue", "to secretly listen to a conversation")
    expect(page.locator("#answers li").first).to_contain_text(re.compile(r"eavesdrop\s*v\. \w+"))
    expect(page.locator("#credit")).to_be_visible()
    page.select_option("#pos", "noun")
    expect(page.locator(".meaning i").first).to_contain_text("n.")
    labels = page.locator(".meaning i").all_inner_texts()
    assert {label.split()[0] for label in labels} == {"n."}


def test_late_reply_does_not_erase_the_length(page):
    routes = hold_requests(page, "**/api/solve?*pattern=&*")
    with page.expect_request("**/api/solve*"):
        page.keyboard.type("Big cat")
    page.keyboard.press("Tab")
    page.keyboard.type("4")
    expect(page.locator(ANSWERS).first).to_have_text(re.compile(r"^\w{4}$"))
    for route in routes:
        route.continue_()
    expect(page.locator("#length")).to_have_value("4")
    assert read_boxes(page) == "????"


def test_letters_outlast_a_change_of_length_until_cleared(page):
    page.goto("/?q=Cat+sound&p=m??w?")
    page.fill("#length", "")
    page.keyboard.type("4")
    assert read_boxes(page) == "m??w"
    page.locator("#clue").press("End")
    page.keyboard.type(" (4)")
    expect(page.locator(ANSWERS).first).to_have_text("meow")
    assert read_boxes(page) == "m??w"
    page.fill("#clue", "Capital of Norway")
    click_button(page, "Clear letters")
    expect(page.locator(ANSWERS).first).to_have_text("Oslo")


@pytest.mark.parametrize("field", ["Letter 1", "Length"])
def test_pasted_pattern_fills_the_boxes(page, field):
    page.fill("#clue", "Cat sound (4)")
    page.get_by_label(field, exact=True).focus()
    paste_text(page, "M??W")
    assert read_boxes(page) == "m??w"


def test_address_takes_any_documented_pattern(page):
    page.goto("/?p=xyl*")
    expect(page.locator(ANSWERS).first).to_have_text(re.compile("^xyl", re.IGNORECASE))
    expect(page.locator("#length")).to_have_value("xyl*")
    page.goto("/?q=Frozen+dessert&p=3,5")
    expect(page.locator(ANSWERS).first).to_have_text("ice cream")
    expect(page.locator("#length")).to_have_value("3,5")
    assert read_boxes(page) == "??? ?????"


def test_impossible_length_gives_a_message_and_no_answers(page):
    for clue, length, message in [
        ("Big cat", "0", "at least one letter"),
        ("Big cat", "2.5", "whole number"),
        ("Big cat", "100", "at most 64"),
        (f"{MARKUP} (3.5)", "", "whole number"),
        ("Silent (anag) (7)", "", "add up to 7 letters"),
    ]:
        page.goto("/?q=Garlic+unit")
        expect(page.locator(ANSWERS).first).to_be_visible()
        page.fill("#clue", clue)
        page.fill("#length", length)
        expect(page.locator("#clue-status.error")).to_contain_text(message)
        expect(page.locator(ANSWERS)).to_have_count(0)


def test_guess_is_explained(page):
    page.goto("/?q=A+made-up+name&p=zq?xvo")
    expect(page.locator("#answers li").first).to_contain_text("a guess")
    expect(page.locator("#guess-note")).to_be_visible()


def test_hung_request_times_out_and_can_be_retried(page):
    page.clock.install()
    page.reload()
    hold_requests(page, "**/api/solve*")
    with page.expect_request("**/api/solve*"):
        page.fill("#clue", "Garlic unit (5)")
    page.clock.fast_forward(21_000)
    expect(page.locator("#clue-status.error")).to_contain_text("No reply came in 20 seconds")
    page.unroute_all(behavior="ignoreErrors")
    click_button(page, "Try again")
    expect(page.locator(ANSWERS).first).to_have_text("clove")
