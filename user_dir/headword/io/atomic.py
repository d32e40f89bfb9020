"""Replace a file atomically."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from os import fsencode
from pathlib import Path

from platformdirs import user_cache_path

from headword.core.errors import HeadwordError
from headword.io.staging import create_staging, lock_output, move_file


@contextmanager
def replace_file(out: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `out` only if the block completes."""
    target = out.resolve()  # a symbolic link stays one
    staging = target.with_name(f".{target.name}.headword")
    with lock_output(out, staging), create_staging(staging):
        yield (partial := staging / target.name)
        try:
            move_file(partial, target)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            shutil.copyfile(partial, target)  # it is a mount point, as in a container


@contextmanager
def write_output(out: Path) -> Iterator[Path]:
    """Like `replace_file`, for a path that a user chose, which may name a file of theirs."""
    check_output(out)
    with replace_file(out) as partial:
        yield partial
        check_output(out)
    with suppress(OSError):  # with no record, the next run asks for the file to be removed
        (record := _get_record_path(out)).parent.mkdir(0o700, parents=True, exist_ok=True)
        record.write_text(_get_signature(out))


def check_output(out: Path) -> None:
    """An existing file must be empty, or an earlier output that has not changed since."""
    if out.exists() and not out.is_file():
        raise HeadwordError(f"{out} is not a regular file: choose another --out")
    if not out.exists() or not out.stat().st_size:
        return
    record = _get_record_path(out)
    if not record.is_file() or record.read_text() != _get_signature(out):
        raise HeadwordError(
            f"{out} exists, and is not an unchanged output of headword: "
            "remove it, or choose another --out"
        )


def _get_record_path(out: Path) -> Path:
    """Most formats have no field for the program that wrote them, so the record is external."""
    name = blake2b(fsencode(out.resolve()), digest_size=16).hexdigest()
    return user_cache_path("headword") / "outputs" / name


def _get_signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"
