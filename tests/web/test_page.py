"""The Passage view, and what the views share, in Debian's Chromium."""

from playwright.sync_api import expect

from pages import MARKUP, click_button, on_both_screens, on_phone, open_puzzle, open_view

from commands import ARTICLE
from puzzles import FORMS

# The lowest WCAG contrast ratio of any visible text, with its element.
FIND_LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const computeLuminance = (colors) => {
    for (const color of ["white", ...colors]) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (byte) =>
      byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const getBackgrounds = (node) =>
    node ? [...getBackgrounds(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body :not(:disabled)")]
    .filter((element) => hasText(element) && element.checkVisibility())
    .map((element) => {
      const backgrounds = getBackgrounds(element);
      const ratio = computeLuminance(backgrounds)
        / computeLuminance([...backgrounds, getComputedStyle(element).color]);
      return [Math.max(ratio, 1 / ratio), element.outerHTML];
    })
    .sort(([first], [second]) => first - second)[0];
}"""


def submit_passage(page, query):
    page.fill("#query", query)
    page.keyboard.press("Enter")


@on_both_screens
def test_passage_fills_a_blank_and_survives_a_reload(page):
    open_view(page, "Passage")
    page.fill("#article", f"🙂 {MARKUP}\n\n{ARTICLE.read_text()}")
    submit_passage(page, "no blank")
    expect(page.locator("#passage-status.error")).to_contain_text("no blank")
    submit_passage(page, "___ trusted ponies")
    expect(page.locator("#fillings button").first).to_be_in_viewport()
    page.reload()
    expect(page.locator("mark")).to_have_text(["Robert Scott", "Scott", "Scott"])
    expect(page.locator("#marked")).to_contain_text(MARKUP)
    page.locator("#fillings button").nth(1).click()
    expect(page.locator("mark").first).not_to_have_text("Robert Scott")


@on_phone
def test_example_leaves_a_way_back(page):
    open_view(page, "Passage")
    page.fill("#article", "My own text")
    for _ in range(2):
        click_button(page, "Try an example")
        expect(page.locator("#fillings button").first).to_be_in_viewport()
    click_button(page, "Back to my text")
    expect(page.locator("#article")).to_have_value("My own text")


def test_tabs_keep_their_own_passages(page):
    open_view(page, "Passage")
    page.fill("#article", "First")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#article")).to_have_value("First")
    other.fill("#article", "Second")
    page.reload()
    expect(page.locator("#article")).to_have_value("First")


def test_back_returns_to_the_earlier_view(page):
    page.fill("#clue", "Garlic unit (5)")
    open_view(page, "Grid")
    open_view(page, "Passage")
    page.go_back()
    expect(page.locator("#grid-view")).to_be_visible()
    page.go_back()
    expect(page.locator("#answers b").first).to_have_text("clove")
    open_view(page, "Passage")
    expect(page.locator("#passage-view")).to_be_visible()


@on_both_screens
def test_text_has_enough_contrast(page):
    page.fill("#clue", "a device for opening wine bottles")
    expect(page.locator("#credit")).to_be_visible()
    lowest = [page.evaluate(FIND_LOWEST_CONTRAST)]
    open_puzzle(page, FORMS["ipuz"])
    page.keyboard.type("x")
    click_button(page, "Fill the grid")
    expect(page.locator(".cell.wrong")).to_be_visible()
    lowest.append(page.evaluate(FIND_LOWEST_CONTRAST))
    open_view(page, "Passage")
    click_button(page, "Try an example")
    expect(page.locator("mark").first).to_be_visible()
    lowest.append(page.evaluate(FIND_LOWEST_CONTRAST))
    assert min(lowest)[0] >= 4.5, min(lowest)


def test_api_examples_execute(page):
    page.goto("/docs")
    operations = page.locator(".opblock")
    expect(operations.first).to_be_visible()
    for operation in operations.all():
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        with page.expect_response(lambda reply: reply.request.resource_type == "fetch") as reply:
            operation.get_by_role("button", name="Execute").click()
        assert reply.value.status == 200, reply.value.url
        statuses = operation.locator(".response-col_status").all_inner_texts()
        assert "4XX" in statuses
        assert "422" not in statuses
