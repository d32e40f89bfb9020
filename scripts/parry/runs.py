"""Train and test one row, through the fairseq commands. Finished steps are not run again."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from headword.evaluation.generate_output import read_generate_output
from headword.evaluation.scorer import rank_rows
from headword.io.atomic import replace_file
from parry.data import TRAINING
from parry.grid import ROWS, Row

ROOT = Path(__file__).parents[2]
_RETRIEVED, _SPELLED = 1000, 100  # answers listed for each clue
_STAGE_LOCKS: defaultdict[Path, Lock] = defaultdict(Lock)
_VALIDATION = re.compile(r"\[valid\]\[INFO\] - (\{.*\})")


@dataclass(frozen=True)
class Study:
    vectors: Path
    work: Path
    candidates: Path  # the word list that descriptions are ranked in
    write_tables: Callable[[Path], dict[str, list[str]]]  # as `write_data`, into that directory
    compute_budget: Callable[[Row], dict[str, object]]  # hydra overrides for each stage of a row
    tested_checkpoint: Literal["best", "last"]
    vocabulary_size: int | None  # of gloss words
    jobs: int  # rows to run at once

    def run_rows(self, names: Sequence[str]) -> dict[str, dict[str, Any]]:
        self._prepare()
        with ThreadPoolExecutor(self.jobs) as pool:
            return dict(zip(names, pool.map(self._get_result, names), strict=True))

    def _prepare(self) -> None:
        tables = self.work / "tables"
        if not (tables / "sets.json").exists():
            _save_json(self.write_tables(tables), tables / "sets.json")
        for tokenizer in ("word", "bpe"):
            if not (self.work / tokenizer).exists():
                command = ["headword", "prepare", "--out", self.work / tokenizer]
                command += ["--train", *(tables / f"{name}.tsv" for name in TRAINING)]
                command += ["--valid", tables / "valid.tsv"]
                command += ["--test", tables / "test1.tsv", tables / "test2.tsv"]
                command += ["--candidates", self.candidates, "--tokenizer", tokenizer]
                if self.vocabulary_size and tokenizer == "word":
                    command += ["--vocab-size", str(self.vocabulary_size)]
                self._run(command, self.work / "prepare.log")

    def _get_result(self, name: str) -> dict[str, Any]:
        """The ranks on each test set, how deep the lists went, and the learning curve."""
        directory = self.work / "rows" / re.sub(r"\W+", "-", name.lower()).strip("-")
        if not (directory / "result.json").exists():
            directory.mkdir(parents=True, exist_ok=True)
            print(f"Running {name}", flush=True)
            _save_json(self._measure(name, directory), directory / "result.json")
        result: dict[str, Any] = json.loads((directory / "result.json").read_bytes())
        return result

    def _measure(self, name: str, directory: Path) -> dict[str, Any]:
        curve: dict[int, float] = {}
        if row := ROWS.get(name):
            checkpoint, curve = self._train_row(row)
            depth = _SPELLED if row.spells else _RETRIEVED
            command = ["fairseq-generate", self.work / row.tokenizer, "--path", checkpoint]
            command += ["--user-dir", ROOT / "user_dir", "--task", "definition_modeling"]
            command += ["--beam", str(depth), "--batch-size", "128", "--search-mode"]
            command += ["lexicon" if row.spells else "both"]
        else:
            depth = _RETRIEVED
            command = [sys.executable, ROOT / "scripts/baselines.py", name, self.work / "word"]
            command += ["--vectors", self.vectors]

        ranks: dict[str, list[float]] = {}
        output = directory / "generated.txt"
        for split, sets in json.loads((self.work / "tables/sets.json").read_bytes()).items():
            has_length = split == "test2"
            limit = ["--known-length"] if has_length else ["--candidates", self.candidates]
            options = ["--gen-subset", split, "--nbest", str(depth), *limit]
            self._run([*command, *options], directory / "log.txt", output)
            found = rank_rows(read_generate_output(output).rows.values(), has_length).ranks
            for set_name, rank in zip(sets, found.tolist(), strict=True):
                ranks.setdefault(set_name, []).append(rank)
        output.unlink()
        return {"ranks": ranks, "depth": depth, "curve": sorted(curve.items())}

    def _train_row(self, row: Row) -> tuple[Path, dict[int, float]]:
        """The checkpoint to test, and the validation median after each number of updates."""
        overrides: dict[str, object] = {
            "task.data": self.work / row.tokenizer,
            "criterion._name": row.criterion,
        }
        if row.spells:
            overrides["task.valid_beam"] = _SPELLED
        else:
            overrides["model.head_vectors"] = "" if row.heads == "learned" else self.vectors
            overrides["model.tune_head_vectors"] = row.heads == "tuned"
            overrides["model.gloss_vectors"] = self.vectors if row.gloss_vectors else ""
        overrides |= self.compute_budget(row)

        curve: dict[int, float] = {}
        for shares in row.stages:
            stage = self._train_stage(row.arch, overrides | {"task.source_shares": shares})
            earlier = max(curve, default=0)
            for match in _VALIDATION.finditer((stage / "hydra_train.log").read_text()):
                log = json.loads(match[1])
                curve[earlier + int(log["valid_num_updates"])] = float(log["valid_median_rank"])
            checkpoint = stage / f"checkpoint_{self.tested_checkpoint}.pt"
            overrides["checkpoint.finetune_from_model"] = checkpoint
        return checkpoint, curve

    def _train_stage(self, arch: str, overrides: dict[str, object]) -> Path:
        """The directory is named by a hash of the settings, so rows share an identical stage."""
        digest = hashlib.sha256(json.dumps(overrides, default=str, sort_keys=True).encode())
        stage = self.work / "stages" / f"{arch}-{digest.hexdigest()[:12]}"
        command: list[str | Path] = ["fairseq-hydra-train", "--config-dir", ROOT / "configs/parry"]
        command += ["--config-name", arch]
        for key, value in (overrides | {"checkpoint.save_dir": stage}).items():
            command.append(f"++{key}={json.dumps(value, default=str)}")
        with _STAGE_LOCKS[stage]:
            if not (stage / "done").exists():
                stage.mkdir(parents=True, exist_ok=True)
                self._run(command, stage / "log.txt")
                (stage / "done").touch()
        return stage

    def _run(self, command: Sequence[str | Path], log: Path, output: Path | None = None) -> None:
        environment = os.environ | {
            "OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // self.jobs)),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # glibc otherwise returns each large tensor to the system, and faults it in again.
            "MALLOC_MMAP_THRESHOLD_": "1000000000",
            "MALLOC_TRIM_THRESHOLD_": "4000000000",
        }
        with log.open("a") as errors, (output or log).open("w" if output else "a") as printed:
            run = subprocess.run(command, stdout=printed, stderr=errors, env=environment, cwd=ROOT)
        if run.returncode:
            raise SystemExit(f"{command[0]} failed: see {log}")


def _save_json(value: object, path: Path) -> None:
    with replace_file(path) as partial:
        partial.write_text(json.dumps(value))
