"""Render a filled grid as SVG."""

from xml.etree.ElementTree import Element, SubElement, tostring

from headword.grid.fill import Fill
from headword.grid.formats.common import SOLVER_COLOR
from headword.grid.puzzle import ACROSS

_CELL = 40  # pixels
_PAPER, _DOUBT, _INK, _PENCIL = "#fff", "#ffe2a0", "#111", f"#{SOLVER_COLOR}"


def write_svg(fill: Fill) -> bytes:
    """The solver's letters are blue, and doubtful cells are shaded."""
    puzzle, layout, doubtful = fill.puzzle, fill.puzzle.layout, set(fill.doubtful)
    width, height = layout.width * _CELL + 4, layout.height * _CELL + 4
    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"-2 -2 {width} {height}")
    picture.attrib |= {"width": str(width), "height": str(height), "font-family": "sans-serif"}

    def draw_element(shape: str, text: str = "", **attributes: object) -> None:
        names = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        SubElement(picture, shape, names).text = "".join(filter(str.isprintable, text))

    draw_element("title", puzzle.title)
    for cell in range(layout.size):
        y, x = (_CELL * index for index in divmod(cell, layout.width))
        paper = f"#{puzzle.colors[cell]}" if cell in puzzle.colors else _PAPER
        colour = _INK if cell in layout.blocks else _DOUBT if cell in doubtful else paper
        draw_element("rect", x=x, y=y, width=_CELL, height=_CELL, fill=colour, stroke=_INK)
        if cell in puzzle.circles:
            draw_element("circle", cx=x + 20, cy=y + 20, r=19, fill="none", stroke="#777")
        if cell in puzzle.numbers:
            draw_element("text", puzzle.numbers[cell], x=x + 3, y=y + 11, font_size=10)
        if letters := fill.letters.get(cell):
            ink, size = _INK if cell in puzzle.letters else _PENCIL, 24 // len(letters[:3])
            draw_element(
                "text", letters, x=x + 20, y=y + 32, font_size=size, text_anchor="middle", fill=ink
            )
    for cell, direction in sorted(layout.bars):
        y, x = (_CELL * (index + 1) for index in divmod(cell, layout.width))
        line = f"M{x} {y}{'v' if direction == ACROSS else 'h'}-{_CELL}"
        draw_element("path", d=line, stroke=_INK, stroke_width=4)
    return tostring(picture, "unicode").encode() + b"\n"
