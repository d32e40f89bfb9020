"""Convert the markup of clues and titles to the text that a solver sees."""

import html
import html.entities
import re

_BLOCK_TAGS = "br|p|div|hr|li|ul|ol|dl|dt|dd|table|tbody|tr|td|th|h[1-6]|blockquote|center|pre"
_INLINE_TAGS = (
    "a|abbr|b|big|cite|code|del|dfn|em|font|i|img|ins|kbd|mark|nobr|q|s|samp|small|span|strike"
    "|strong|sub|sup|tt|u|var|wbr"
)
_TAG = re.compile(rf"</?(?:({_BLOCK_TAGS})|{_INLINE_TAGS})(?:[\s/][^<>]*)?>|<!--[^<>]*-->", re.I)
_ALTERNATIVE_TEXT = re.compile(r"""\balt=(["'])(.*?)\1""", re.I)
ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_XD_SPAN = re.compile(r"\{([*/_~^=@#!-])([^{}]*)\1\}")
_MAX_XD_DEPTH = 8


def clean_text(text: object) -> str:
    """Plain text on one line, with no control character or lone surrogate."""
    return " ".join(_CONTROLS.sub(" ", str(text or "")).encode(errors="replace").decode().split())


def strip_html(markup: object) -> str:
    """Anything that is not an HTML tag, or an entity with its semicolon, is text."""
    text = _TAG.sub(_replace_tag, str(markup or ""))
    return clean_text(ENTITY.sub(lambda entity: _decode_entity(entity[0]), text))


def _replace_tag(tag: re.Match[str]) -> str:
    if image := _ALTERNATIVE_TEXT.search(tag[0]):
        return f" {image[2]} "
    return " " if tag[1] else ""


def _decode_entity(entity: str) -> str:
    """`html.unescape` would read the `&not` of `&notions;`."""
    return html.unescape(entity) if "#" in entity else html.entities.html5.get(entity[1:], entity)


def strip_xd_markup(markup: str) -> str:
    """Spans such as `{/italic/}` may nest, and a backslash is a line break."""
    for _ in range(_MAX_XD_DEPTH):
        markup = _XD_SPAN.sub(_replace_span, markup)
    return clean_text(
        ENTITY.sub(lambda entity: _decode_entity(entity[0]), markup.replace("\\", " "))
    )


def _replace_span(span: re.Match[str]) -> str:
    kind, fields = span[1], span[2].strip("![]").split("|")
    if kind == "!":  # an image's address, and then its description
        return "".join(fields[1:2])
    return span[2].partition("|")[0] if kind in "@#" else span[2]
