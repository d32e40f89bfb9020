import re
import shlex
import shutil

import pytest

from headword import Solver

from commands import ROOT, SAMPLE_PUZZLE, run_command

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_python_example_runs():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text(), re.DOTALL)
    assert "answer='emu'" in run_command("python", "-c", example).stdout


@pytest.mark.parametrize(("page", "printed"), [("grids", "'#SLOE'"), ("cloze", "Scott 0.")])
def test_other_python_examples_run(tmp_path, page, printed):
    shutil.copy(SAMPLE_PUZZLE, tmp_path / "puzzle.xd")
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL
    )
    assert printed in run_command("python", "-c", example, cwd=tmp_path).stdout


def test_finetuning_page_teaches_the_shipped_model_new_terms(tmp_path):
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    (tmp_path / "user_dir").symlink_to(ROOT / "user_dir")
    (tmp_path / "terms.tsv").write_text(
        "word\tdefinition\nsnorfle\tto sneeze while laughing\nQuillbase\ta database of quill pens\n"
    )
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/finetuning.md").read_text(), re.DOTALL)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        run_command(*shlex.split(line), cwd=tmp_path)
    solver = Solver(tmp_path / "my-model")
    assert solver.solve("when you laugh and sneeze at once")[0].answer == "snorfle"
    assert solver.solve("database for quill pens")[0].answer == "Quillbase"
    assert solver.solve("Garlic unit (5)")[0].answer == "clove"


def test_documentation_links_resolve():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / file if file else page).read_bytes().lower().replace(b"'", b"")
            assert not anchor or f"#-{anchor}\n".encode() in text.replace(b" ", b"-"), (
                page,
                anchor,
            )
