"""Report a HeadwordError inside a fairseq command as one line."""

from collections.abc import Iterator
from contextlib import contextmanager

from headword.core.errors import HeadwordError


@contextmanager
def report_user_errors() -> Iterator[None]:
    """fairseq and hydra print a traceback for any Exception, and none for SystemExit."""
    try:
        yield
    except HeadwordError as error:
        raise SystemExit(f"headword: error: {error}") from None
