import pytest

from commands import ROOT, parse_hypotheses, run_command


@pytest.mark.parametrize(
    ("method", "best"), [("bm25", "clove"), ("add", "clove"), ("mult", "horse")]
)
def test_each_baseline_ranks_by_its_own_rule(prepared, tmp_path, method, best):
    """The first row is `Garlic unit`, whose words add up to (3, -1) and multiply to (2, -6)."""
    (tmp_path / "vectors").write_text("garlic 1 2\nunit 2 -3\nclove 3 -1\nhorse 1 -3\ncat 3 -1\n")
    (tmp_path / "list").write_text("clove\nhorse\ncat\n")
    options = ["--vectors", tmp_path / "vectors", "--candidates", tmp_path / "list"]
    output = run_command(
        "python", ROOT / "scripts/baselines.py", method, prepared, "--known-length", *options
    )
    assert parse_hypotheses(output.stdout)[0][0][0] == best
