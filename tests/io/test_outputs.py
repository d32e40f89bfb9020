"""No command removes or overwrites a file that it did not write."""

import stat

import pytest

from headword import HeadwordError
from headword.io.atomic import write_output
from headword.io.manifest import DirectoryFormat

from commands import CLUES, ROOT, SAMPLE_PUZZLE, run_command, run_refused

FORMAT = DirectoryFormat("test directory", 1, "a test")


def write_directory(out, files):
    with FORMAT.open_for_writing(out, {"splits": {"train": 1}}) as directory:
        for name, text in files.items():
            (directory / name).parent.mkdir(exist_ok=True)
            (directory / name).write_text(text)


def list_files(directory):
    return {path.relative_to(directory).as_posix() for path in directory.rglob("*")} - {
        "manifest.json"
    }


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_directory_is_replaced_in_place_with_its_permissions(tmp_path):
    """The directory keeps its inode, as a mount point must."""
    (tmp_path / "lost+found").mkdir()
    write_directory(tmp_path, {"a": "old", "b": "old", "text/train.tsv": "old"})
    inode = tmp_path.stat().st_ino
    tmp_path.chmod(0o750)
    (tmp_path / "a").chmod(0o600)
    write_directory(tmp_path, {"a": "new"})
    assert (list_files(tmp_path), (tmp_path / "a").read_text()) == ({"a", "lost+found"}, "new")
    assert (tmp_path.stat().st_ino, get_mode(tmp_path), get_mode(tmp_path / "a")) == (
        inode,
        0o750,
        0o600,
    )


@pytest.mark.parametrize("name", ["mine.tsv", "text/mine.tsv", "text/test.tsv", "cache/notes.txt"])
def test_foreign_file_at_any_depth_refuses_the_run(tmp_path, name):
    write_directory(tmp_path, {"text/train.tsv": "old"})
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(HeadwordError, match=f"holds {name}"):
        write_directory(tmp_path, {"a": "new"})
    assert (tmp_path / name).read_text() == "mine"


def test_file_saved_during_the_run_survives(tmp_path):
    write_directory(tmp_path, {"a": "old", "text/train.tsv": "old"})
    with (
        pytest.raises(HeadwordError, match="a changed during"),
        FORMAT.open_for_writing(tmp_path, {}) as new,
    ):
        (new / "a").write_text("new")
        (tmp_path / "a").write_text("edited")
    assert (tmp_path / "a").read_text() == "edited"
    with FORMAT.open_for_writing(tmp_path, {}):
        (tmp_path / "text/mine.tsv").write_text("mine")
    assert list_files(tmp_path) == {"text", "text/mine.tsv"}


def test_second_run_is_refused_and_the_first_completes(tmp_path):
    with (
        FORMAT.open_for_writing(out := tmp_path / "data", {}) as new,
        write_output(tmp_path / "a.svg") as file,
    ):
        (new / "a").write_text("first")
        file.write_text("first")
        assert "another run" in run_refused("headword", "prepare", "--train", CLUES, "--out", out)
        assert "another run" in run_refused(
            "headword", "grid", SAMPLE_PUZZLE, "--out", tmp_path / "a.svg"
        )
    assert list_files(tmp_path) == {"a.svg", "data", "data/a", "data/manifest.json"}


def test_only_an_unchanged_output_is_replaced(tmp_path):
    def write_text(text):
        with write_output(link) as partial:
            partial.write_text(text)

    (link := tmp_path / "link").symlink_to(out := tmp_path / "out")
    write_text("first")
    out.chmod(0o600)
    write_text("second")
    assert (out.read_text(), get_mode(out), link.is_symlink()) == ("second", 0o600, True)
    out.write_text("my edits")
    with pytest.raises(HeadwordError, match="not an unchanged output"):
        write_text("third")
    assert out.read_text() == "my edits"


@pytest.mark.parametrize(
    "command",
    [
        ["headword", "calibrate", "absent.pt", "--descriptions", "FILE", "--out", "FILE"],
        ["headword", "prepare", "--train", "FILE", "--out", "."],
        ["headword", "prepare", "--task", "cloze", "--train", "FILE", "--out", "."],
        ["python", ROOT / "preprocess/puzzles.py", SAMPLE_PUZZLE, "--out", "FILE"],
        ["python", ROOT / "preprocess/split.py", "clues.tsv"],
    ],
)
def test_command_leaves_the_users_table(tmp_path, command):
    for name in ("clues.tsv", "clues.test.tsv"):
        (tmp_path / name).write_bytes(CLUES.read_bytes())
    arguments = ["clues.test.tsv" if word == "FILE" else word for word in command]
    assert "clues.test.tsv" in run_refused(*arguments, cwd=tmp_path)
    assert list_files(tmp_path) == {"clues.tsv", "clues.test.tsv"}
    assert (tmp_path / "clues.test.tsv").read_bytes() == CLUES.read_bytes()


def test_grid_replaces_its_own_output(tmp_path):
    for _ in range(2):
        run_command("headword", "grid", SAMPLE_PUZZLE, "--out", tmp_path / "out.puz")
    assert list_files(tmp_path) == {"out.puz"}
