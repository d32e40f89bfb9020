"""Replace the files of an output directory, and leave every other file in it.

The directory itself is never renamed, as it may be a mount point or someone's working directory.
Renaming the staging directory commits the new files. From then on any run can finish moving them.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.io.staging import create_staging, get_lock_path, lock_output, move_file

MANIFEST = "manifest.json"
_STAGING, _COMMITTED, _NEW_FILES, _STALE_LIST = (
    ".headword-new",
    ".headword-commit",
    "files",
    "stale.json",
)
_SYSTEM_NAMES = ("lost+found", ".DS_Store", "Thumbs.db", "desktop.ini", ".gitignore", ".gitkeep")

Signatures = dict[str, tuple[int, int]]


@contextmanager
def replace_directory(out: Path, is_owned: Callable[[str], bool]) -> Iterator[Path]:
    """Yield an empty directory, whose files replace those of `out` only if the block completes.

    `is_owned` takes a relative path, and says whether an earlier run of the command wrote it.
    """
    if out.exists() and not out.is_dir():
        raise HeadwordError(f"{out} is a file; choose a directory for --out")
    root, existed = out.resolve(), out.exists()
    try:
        with lock_output(out, root / _STAGING):
            _finish_commit(root)
            earlier = _read_signatures(root)
            if foreign := [name for name in earlier if not is_owned(name)]:
                raise HeadwordError(
                    f"{out} holds {min(foreign)}, which this command did not write; "
                    "move it or choose another --out"
                )
            with create_staging(root / _STAGING) as staging:
                (staging / _NEW_FILES).mkdir()
                yield staging / _NEW_FILES
                _commit_files(root, staging, earlier, is_owned)
            _finish_commit(root)
    finally:
        if not existed:
            with suppress(OSError):
                root.rmdir()  # only if the run failed, and left it empty


def _commit_files(
    root: Path, staging: Path, earlier: Signatures, is_owned: Callable[[str], bool]
) -> None:
    """A file that was saved into `root` during the run stays, unless it is a cache of the old."""
    new, current = _read_signatures(staging / _NEW_FILES), _read_signatures(root)
    saved = {name for name, signature in current.items() if earlier.get(name) != signature}
    saved = {name for name in saved if name in earlier or not is_owned(name)}
    if conflicts := saved & new.keys():
        raise HeadwordError(
            f"{root / min(conflicts)} changed during the run, so it is not replaced"
        )
    (staging / _STALE_LIST).write_text(json.dumps(sorted(current.keys() - saved - new.keys())))
    staging.rename(root / _COMMITTED)


def _finish_commit(root: Path) -> None:
    """The manifest is absent while the files are a mixture, so that no reader accepts them."""
    source = root / _COMMITTED / _NEW_FILES
    if (source / MANIFEST).exists():
        if (root / MANIFEST).exists():
            shutil.copymode(root / MANIFEST, source / MANIFEST)
            (root / MANIFEST).unlink()
        for name in json.loads((source.parent / _STALE_LIST).read_text()):
            (root / name).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (root / parent).rmdir()
        for name in sorted(_read_signatures(source), key=MANIFEST.__eq__):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            move_file(source / name, root / name)
    shutil.rmtree(root / _COMMITTED, ignore_errors=True)


def _read_signatures(root: Path) -> Signatures:
    """Map each file's relative path to its size and time of modification."""
    skipped = {_STAGING, _COMMITTED, get_lock_path(root / _STAGING).name, *_SYSTEM_NAMES}
    signatures = {}
    for directory, subdirectories, names in root.walk():
        subdirectories[:] = [name for name in subdirectories if name not in skipped]
        for path in (directory / name for name in names if name not in skipped):
            status = path.lstat()
            signatures[path.relative_to(root).as_posix()] = status.st_size, status.st_mtime_ns
    return signatures


def check_inputs_outside(out: Path, *inputs: Path | None) -> None:
    for path in filter(None, inputs):
        if path.resolve().is_relative_to(out.resolve()):
            raise HeadwordError(f"--out would replace {path}, which this command reads")
