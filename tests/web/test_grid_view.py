"""The Grid view, in Debian's Chromium."""

import base64
import html
import json

from playwright.sync_api import expect

from headword import read_puzzle
from pages import (
    MARKUP,
    click_button,
    expect_letters,
    hold_requests,
    on_both_screens,
    on_phone,
    open_puzzle,
    open_view,
)

from commands import SAMPLE_FILL
from puzzles import FORMS, REBUS_PUZZLE, SAMPLE, format_ipuz

SOLUTION = "".join(SAMPLE_FILL).replace("#", "")
STATUS = "#grid-status"


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@on_both_screens
def test_dropped_puzzle_takes_typing_and_hints(page):
    open_view(page, "Grid")
    page.set_input_files("#file", {"name": "a.puz", "mimeType": "text/plain", "buffer": b"no"})
    expect(page.locator(f"{STATUS}.error")).to_contain_text("not a puzzle")
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer();"
        " data.items.add(new File([text], 'b.ipuz')); return data }",
        format_ipuz(title=html.escape(MARKUP), notes="Two answers are fruits").decode(),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#title")).to_contain_text(MARKUP)
    expect(page.locator("#notes")).to_have_text("Two answers are fruits")

    press_keys(page, "a", "c", "x", "Backspace", "e", "Tab")
    expect(page.locator("#current-clue")).to_contain_text("4 Across")
    click_button(page, "Hint")
    expect(page.locator(STATUS)).to_contain_text("4 Across is SLOE")
    press_keys(page, "Tab", "s", "Space")
    expect_letters(page, "ACESLOES")
    expect(page.locator("#current-clue")).to_contain_text("4 Down")


def test_hint_and_check_dispute_wrong_letters(page):
    open_puzzle(page, FORMS["ipuz"])
    page.keyboard.type("axe?")
    expect(page.locator(STATUS)).to_contain_text("1 Across is ACE")
    expect(page.locator(STATUS)).to_contain_text("Your letters differ at 2")
    press_keys(page, "Tab", "s", "h")
    click_button(page, "Check entry")
    expect(page.locator(STATUS)).to_contain_text("1 of 2 letters wrong, by the puzzle")
    expect(page.locator(".cell.wrong")).to_have_text(["X", "H"])
    expect_letters(page, "AXESH")


def test_undo_takes_one_step_and_survives_a_reload(page):
    open_puzzle(page, FORMS["ipuz"])
    page.keyboard.type("?")
    expect_letters(page, "ACE")
    click_button(page, "Fill the grid")
    expect_letters(page, SOLUTION)
    page.reload()
    expect_letters(page, SOLUTION)
    expect(page.locator(".cell.solver")).to_have_count(len(SOLUTION))
    click_button(page, "Undo")
    expect_letters(page, "ACE")
    press_keys(page, "Control+Z")
    expect_letters(page, "")
    press_keys(page, "Control+Shift+Z", "Control+Y")
    expect_letters(page, SOLUTION)


def test_each_puzzle_keeps_its_letters_across_tabs(page):
    open_puzzle(page, format_ipuz(title="First"))
    page.keyboard.type("ac")
    other = page.context.new_page()
    other.goto("/")
    open_puzzle(other, format_ipuz(title="Second"))
    other.keyboard.type("z")
    page.keyboard.type("e")
    click_button(other, "My puzzles")
    expect(other.locator("#puzzle-list small")).to_contain_text(["3 of 19", "1 of 19"])
    other.locator("#puzzle-list b", has_text="First").click()
    expect_letters(other, "ACE")
    other.go_back()
    other.go_back()
    expect_letters(other, "Z")


def test_download_waits_for_the_fill_and_marks_guesses(page):
    open_puzzle(page, FORMS["puz"], "a.puz")
    page.keyboard.type("ace")
    routes = hold_requests(page, "**/api/grid?*")
    click_button(page, "Fill the grid")
    click_button(page, "Download")
    with page.expect_download() as download:
        routes[0].continue_()
    assert read_puzzle(download.value.path()).puzzle.letters == SAMPLE.solution
    flags = download.value.path().read_bytes().partition(b"GEXT")[2][4:29]
    assert [cell for cell in SAMPLE.solution if not flags[cell]] == [2, 3, 4]
    expect_letters(page, SOLUTION)


def test_rebus_can_be_typed_and_stays_in_its_cell(page):
    open_puzzle(page, REBUS_PUZZLE)
    press_keys(page, "Insert", "s", "t", "a", "r", "Enter", "t")
    cell = page.locator(".cell:not(.block)").first
    expect(page.locator(".cell:not(.block) span").nth(1)).to_have_text("T")
    expect(cell).to_have_text("STAR")
    assert cell.locator("span").bounding_box()["width"] <= cell.bounding_box()["width"]


def test_entry_with_a_letter_for_a_label_has_a_hint(page):
    clue = {
        "label": "F",
        "clue": "Playing card with a single spot",
        "cells": [[3, 1], [4, 1], [5, 1]],
    }
    open_puzzle(page, format_ipuz(clues={"Across": [clue]}))
    page.keyboard.type("?")
    expect(page.locator(STATUS)).to_contain_text("F Across is ACE")


def test_doubtful_cells_are_shaded(page):
    open_puzzle(page, format_ipuz(clues={"Across": [[1, "Something"]]}))
    click_button(page, "Fill the grid")
    expect(page.locator(".cell.doubtful").first).to_be_visible()


@on_phone
def test_phone_keeps_the_entry_in_view_and_reads_text_input(page):
    open_puzzle(page, FORMS["ipuz"])
    page.keyboard.insert_text("a")
    page.locator("#clues button", has_text="Long and slippery").tap()
    bar = page.locator("#current").bounding_box()
    for cell in page.locator(".cell.in-entry").all():
        box = cell.bounding_box()
        assert bar["y"] + bar["height"] <= box["y"] <= 600 - box["height"]
    page.locator(".cell:not(.block)").first.tap()
    page.keyboard.insert_text(" ")
    expect(page.locator("#current-clue")).to_contain_text("1 Across")
    page.keyboard.insert_text("?")
    expect_letters(page, "ACE")
    expect(page.locator(".cell.solver")).to_have_count(2)


def test_puzzle_saved_in_format_1_is_migrated(page):
    stored = {
        "name": "old.ipuz",
        "bytes": base64.b64encode(FORMS["ipuz"]).decode(),
        "letters": "..ACE.S".ljust(25, "."),
    }
    page.evaluate("text => localStorage.setItem('headword.puzzle', text)", json.dumps(stored))
    page.reload()
    open_view(page, "Grid")
    page.locator("#puzzle-list b").click()
    expect(page.locator("#puzzle")).to_be_visible()
    expect_letters(page, "ACES")
