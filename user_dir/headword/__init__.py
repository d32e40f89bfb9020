"""Describe a word, get the word."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from headword.core.errors import HeadwordError
from headword.core.package import VERSION

if TYPE_CHECKING:
    from headword.grid.formats import read_puzzle
    from headword.grid.solver import GridSolver
    from headword.grid.writing import write_fill
    from headword.runtime.answers import Answer, Answers
    from headword.runtime.meanings import Meaning
    from headword.runtime.reader import Reader
    from headword.runtime.solver import Solver

__all__ = [
    "Answer",
    "Answers",
    "GridSolver",
    "HeadwordError",
    "Meaning",
    "Reader",
    "Solver",
    "read_puzzle",
    "write_fill",
]
__version__ = VERSION
_MODULES = {
    "Answer": "runtime.answers",
    "Answers": "runtime.answers",
    "Meaning": "runtime.meanings",
    "Solver": "runtime.solver",
    "Reader": "runtime.reader",
    "GridSolver": "grid.solver",
    "read_puzzle": "grid.formats",
    "write_fill": "grid.writing",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import headword` does not load ONNX Runtime."""
    if name not in _MODULES:
        raise AttributeError(f"module 'headword' has no attribute {name!r}")
    return getattr(import_module(f"headword.{_MODULES[name]}"), name)
