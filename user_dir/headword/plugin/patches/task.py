"""The patches that are overrides of FairseqTask."""

from typing import Any

from fairseq.tasks import FairseqTask

from headword.plugin.patches.checkpoints import CHECKPOINT_FORMAT
from headword.plugin.patches.errors import report_user_errors
from headword.plugin.patches.generate_writer import GenerateWriter


class PatchedTask(FairseqTask):
    """Overrides that work around faults in fairseq."""

    is_headword = True  # checkpoints of any other class are refused
    generate_output: GenerateWriter | None = None  # set while fairseq-generate prints hypotheses

    @report_user_errors()
    def get_batch_iterator(self, dataset: Any, *args: Any, **options: Any) -> Any:
        """fairseq drops the end of a last batch whose size is not a multiple of 8."""
        options["required_batch_size_multiple"] = 1
        if dataset.is_generated and options.get("num_shards", 1) > 1:
            dataset.select_shard(options.pop("shard_id"), options.pop("num_shards"))
        return super().get_batch_iterator(dataset, *args, **options)

    def build_tokenizer(self, args: Any) -> None:
        """The task reads raw text itself. fairseq would run a clue's decoder on the answers."""

    def build_bpe(self, args: Any) -> None:
        """As for the tokenizer."""

    @staticmethod
    def logging_outputs_can_be_summed(criterion: Any) -> bool:
        """Validation logs ranks, and a median cannot be summed."""
        return bool(criterion.training and criterion.logging_outputs_can_be_summed())

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "format": CHECKPOINT_FORMAT}
