"""The manifest, which marks a directory as complete and records its format."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from headword.core.errors import HeadwordError
from headword.io.output_directories import MANIFEST, replace_directory

CACHE = "cache"  # holds only what can be computed again
TEXT_DIRECTORY = "text"
# A manifest lists only the top level. These are the files that headword writes below it.
_NESTED_FILE = re.compile(
    rf"{TEXT_DIRECTORY}/(?P<split>\w+)\.(?:tsv|gloss|head|question|answer)"
    rf"|{CACHE}/(?:tmp\w+/)?(?:memory/memory-\w+\.npy|answers-\w+/vectors\.\w+)"
)


@dataclass(frozen=True)
class DirectoryFormat:
    kind: str  # stored in manifests, so it cannot change
    version: int
    made_by: str

    def read(self, directory: Path) -> dict[str, Any]:
        manifest = self._parse(directory)
        if manifest is None:
            name = self.kind.replace("folder", "directory")
            raise HeadwordError(f"{directory} is not a {name}: make one with `{self.made_by}`")
        if manifest["format"] > self.version:
            raise HeadwordError(
                f"{directory} has format {manifest['format']}, and this headword reads up to "
                f"{self.version}: upgrade headword"
            )
        return manifest

    def is_format_of(self, directory: Path) -> bool:
        return self._parse(directory) is not None

    def write_manifest(self, directory: Path, fields: dict[str, Any]) -> None:
        # An empty directory is not published.
        paths = (path for path in directory.iterdir() if path.is_file() or any(path.iterdir()))
        files = sorted({path.name for path in paths} - {MANIFEST, CACHE})
        manifest = {"kind": self.kind, "format": self.version, **fields, "files": files}
        (directory / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")

    @contextmanager
    def open_for_writing(self, out: Path, fields: dict[str, Any]) -> Iterator[Path]:
        """Yield a directory to fill. `fields` go into its manifest when the block ends."""

        @cache
        def read_earlier_manifest() -> dict[str, Any] | None:
            return self._parse(out)  # once the lock is held

        def is_owned(name: str) -> bool:
            if not (earlier := read_earlier_manifest()):
                return False
            if nested := _NESTED_FILE.fullmatch(name):
                return nested["split"] in (None, *earlier.get("splits", ()))
            return name in (MANIFEST, *earlier["files"])

        with replace_directory(out, is_owned) as directory:
            yield directory
            self.write_manifest(directory, fields)

    def _parse(self, directory: Path) -> dict[str, Any] | None:
        try:
            manifest: dict[str, Any] = json.loads((directory / MANIFEST).read_bytes())
            is_whole = isinstance(manifest["format"], int) and isinstance(manifest["files"], list)
            return manifest if is_whole and manifest["kind"] == self.kind else None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return None


@contextmanager
def translate_read_errors(
    directory: Path, directory_format: DirectoryFormat
) -> Iterator[dict[str, Any]]:
    """Yield the manifest, and report any exception in the block as a damaged directory."""
    manifest = directory_format.read(directory)
    try:
        for name, size in manifest["sizes"].items():
            if (directory / name).stat().st_size != size:
                raise HeadwordError(f"{name} is not the size that was written")
        yield manifest
    except Exception as error:  # ONNX Runtime and the tokenizers raise plain Exceptions
        reason = str(error).strip().partition("\n")[0]
        raise HeadwordError(f"the model in {directory} is damaged: {reason}") from None
