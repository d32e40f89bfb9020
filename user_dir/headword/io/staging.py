"""A locked staging directory, in which an output is written before it is moved into place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from headword.core.errors import HeadwordError


@contextmanager
def lock_output(out: Path, staging: Path) -> Iterator[None]:
    """Refuse a second writer of `out`, and report a failed write in `staging` by that name."""
    from filelock import FileLock, Timeout  # slow to import, and solving writes nothing

    lock_path = get_lock_path(staging)
    try:
        staging.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock_path, blocking=False):
            try:
                yield
            finally:
                lock_path.unlink()  # while it is held; filelock rejects an unlinked file
    except Timeout:
        raise HeadwordError(f"another run is writing {out}") from None
    except OSError as error:
        if (
            error.filename
            and staging.name not in str(error.filename)
            and error.filename != str(staging.parent)
        ):
            raise  # it names another file
        raise HeadwordError(f"cannot write {out}: {error.strerror or error}") from None


def get_lock_path(staging: Path) -> Path:
    return staging.with_name(f"{staging.name}.lock")


@contextmanager
def create_staging(staging: Path) -> Iterator[Path]:
    """The caller holds the lock, so whatever is there is from a run that was killed."""
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir(0o700)
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def move_file(source: Path, destination: Path) -> None:
    """A file that is replaced passes on its permissions."""
    if destination.exists():
        shutil.copymode(destination, source)
    source.replace(destination)
