"""Importing this patches fairseq, and registers headword's tasks, models and criteria with it."""

from headword.core.allocator import retain_freed_memory
from headword.plugin.criterions import cloze_nll, dual_encoder, joint
from headword.plugin.criterions import retrieval as retrieval_criterions
from headword.plugin.models import cloze_aoa, cloze_baselines, gloss2char, gloss2head, retrieval
from headword.plugin.optim import answer_adam
from headword.plugin.patches.adam import patch_adam
from headword.plugin.patches.checkpoints import patch_checkpoints
from headword.plugin.patches.commands import patch_commands
from headword.plugin.patches.distributed import patch_collectives
from headword.plugin.patches.meters import register_meter
from headword.plugin.tasks import cloze, definition_modeling

retain_freed_memory()
patch_adam()
patch_checkpoints()
patch_collectives()
patch_commands()
register_meter()
