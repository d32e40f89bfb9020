"""`headword export` for a reader."""

import shutil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from headword.cloze.batch import make_batch
from headword.cloze.passage import Document, Passage
from headword.cloze.vocabulary import VOCABULARY_FILE
from headword.io.model_directory import READER_FILE, READER_FORMAT
from headword.plugin.export.graphs import open_export, write_graph


class _ReaderGraph(nn.Module):
    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.model(dict(zip(self.names, inputs, strict=True))))


def export_reader(model: Any, task: Any, out: Path) -> None:
    example = Passage.from_document(Document("@entity1 beat @entity2 and won .", {}), "___ won it")
    batch = make_batch([example.encode(task.vocabulary)[0]], task.vocabulary, model.uses_features)
    inputs = {name: torch.from_numpy(array) for name, array in batch.items()}
    with open_export(READER_FORMAT, out, {"uses_features": model.uses_features}) as directory:
        module, outputs = _ReaderGraph(model, list(inputs)), ["scores", "attention"]
        write_graph(
            module, inputs, outputs, directory / READER_FILE, widths={"mentions", "candidates"}
        )
        shutil.copyfile(task.prepared.path / VOCABULARY_FILE, directory / VOCABULARY_FILE)
