"""The exception for errors that are reported to users."""


class HeadwordError(ValueError):
    """Bad input. The message is one line that names the cause."""


def quote_text(text: str, width: int = 40) -> str:
    """Quote `text` for an error message: truncated, on one line, without control characters."""
    return repr(text if len(text) <= width else text[:width] + "...")
