import pytest
from filelock import FileLock
from hypothesis import settings

from commands import CLUES, VALID_CLUES, build_training_arguments, run_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """A path that `build` has filled, for all the processes of a run."""
    root = tmp_path_factory.getbasetemp()
    shared = root if worker_id == "master" else root.parent

    def get_or_build(name, build):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / name).exists():
                build(shared / name)
        return shared / name

    return get_or_build


@pytest.fixture(scope="session")
def prepared(once):
    """The test splits are the 54 training rows, and 7 rows of which some have no valid answer."""

    def prepare_data(out):
        awkward = out.with_name("awkward.tsv")
        awkward.write_text(
            "clue\tanswer\nPet that purrs\tCAT\nPurring pet\tCAT\nStriped horse\tZEBRA\n"
            f"\tOWL\nNo answer\t\nVery long\t{'A' * 70}\n{'! ' * 900}\tDOG\n"
        )
        splits = ["--train", CLUES, "--valid", VALID_CLUES, "--test", CLUES, awkward]
        run_command("headword", "prepare", *splits, "--out", out)

    return once("data", prepare_data)


@pytest.fixture(scope="session")
def trained(prepared, once):
    """The checkpoint of an architecture that has learned the fixture by heart."""

    def get_checkpoint(arch):
        def train_model(out):
            run_command("fairseq-train", *build_training_arguments(prepared, arch, out, 240))

        return once(arch, train_model) / "checkpoint_best.pt"

    return get_checkpoint


@pytest.fixture(scope="session")
def exported(trained, once):
    def get_model_directory(arch):
        checkpoint = trained(arch)
        return once(
            f"{arch}-model", lambda out: run_command("headword", "export", checkpoint, "--out", out)
        )

    return get_model_directory
