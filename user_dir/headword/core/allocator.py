"""Control when the allocator reuses freed memory, and when it returns it."""

import ctypes
import sys

import numpy as np

_MMAP_THRESHOLD = 2**24  # bytes


def retain_freed_memory() -> None:
    """Raise glibc's dynamic mmap threshold by freeing one large block.

    Otherwise each large array is returned to the system and page-faulted in again, which takes a
    quarter of a search's time.
    """
    np.empty(_MMAP_THRESHOLD, np.uint8)


def release_freed_memory() -> None:
    """Return the heap's free pages to the system. Only glibc needs this, and has the function."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
