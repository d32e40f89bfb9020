"""The entry point for `--user-dir "$(headword user-dir)"` outside a checkout."""

import headword.plugin  # noqa: F401
