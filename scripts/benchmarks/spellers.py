"""Our character decoders and fairseq's own, of one size and trained alike. Each is made once."""

from pathlib import Path

from benchmarks.bench import Bench, run_command
from headword.core.package import USER_DIR
from headword.data.prepared_directory import PreparedDirectory
from headword.io.manifest import TEXT_DIRECTORY

TASK = ["--user-dir", USER_DIR, "--task", "definition_modeling"]
STOCK_TASK = ["--task", "translation", "--source-lang", "gloss", "--target-lang", "head"]


def _build_common_arguments(**sizes: int) -> list[object]:
    return [
        word
        for side in ("encoder", "decoder")
        for name, size in sizes.items()
        for word in (f"--{side}-{name.replace('_', '-')}", size)
    ]


# Half of the weights of each are the same table of clue tokens.
ARCHITECTURES: dict[str, list[object]] = {
    "gloss2char_lstm": ["--lr", 0.004],
    "gloss2char_transformer": ["--lr", 0.002],
    "lstm": [
        *["--lr", 0.004, "--encoder-bidirectional", "--encoder-hidden-size", 128],
        *["--decoder-hidden-size", 360, "--decoder-out-embed-dim", 256],
        *_build_common_arguments(embed_dim=256, layers=1),
    ],
    "transformer": [
        *["--lr", 0.002, "--encoder-normalize-before", "--decoder-normalize-before"],
        *_build_common_arguments(embed_dim=256, ffn_embed_dim=512, layers=2, attention_heads=4),
    ],
}


def prepare_corpus(bench: Bench) -> Path:
    if not (directory := bench.work / "data").exists():
        tables = []
        for split, ending in (("train", ".xz"), ("valid", ""), ("test", "")):
            names = (f"clues/{source}.{split}.tsv{ending}" for source in ("guardian", "nyt"))
            tables += [f"--{split}", *(bench.data / name for name in names)]
        run_command("headword", "prepare", *tables, "--out", directory)
    return directory


def prepare_stock_corpus(bench: Bench) -> Path:
    """The same rows, with the answer's length as a last token, since our decoders are told it."""
    ours, directory = PreparedDirectory(prepare_corpus(bench)), bench.work / "stock-data"
    if not directory.exists():
        (text := bench.work / "stock-text").mkdir(exist_ok=True)
        for split in ("train", "valid"):
            clues, answers = (
                (ours.path / TEXT_DIRECTORY / f"{split}.{side}").read_text().split("\n")[:-1]
                for side in ("gloss", "head")
            )
            sizes = (len(answer.split()) for answer in answers)
            lines = (f"{clue} <{size}>\n" for clue, size in zip(clues, sizes, strict=True))
            (text / f"{split}.gloss").write_text("".join(lines))
            (text / f"{split}.head").write_text("\n".join(answers) + "\n")
        prefixes = ["--trainpref", text / "train", "--validpref", text / "valid"]
        run_command("fairseq-preprocess", *STOCK_TASK, *prefixes, "--destdir", text / "data")
        (text / "data").rename(directory)
    return directory


def build_training_command(bench: Bench, architecture: str, updates: int) -> list[object]:
    is_ours = architecture.startswith("gloss2char")
    return [
        "fairseq-train",
        *(
            [prepare_corpus(bench), *TASK]
            if is_ours
            else [prepare_stock_corpus(bench), *STOCK_TASK]
        ),
        *["--arch", architecture, *ARCHITECTURES[architecture], "--dropout", 0],
        *["--criterion", "label_smoothed_cross_entropy", "--clip-norm", 1],
        *["--optimizer", "adam", "--adam-betas", "(0.9, 0.98)", "--max-update", updates],
        *["--lr-scheduler", "polynomial_decay", "--total-num-update", updates],
        *["--warmup-updates", updates // 10, "--batch-size", 128, "--update-freq", 2],
        *["--num-workers", 0, "--disable-validation", "--log-format", "json"],
    ]


def train_checkpoint(bench: Bench, architecture: str) -> Path:
    directory = bench.work / f"{architecture}-{bench.updates}"
    if not (path := directory / "checkpoint_last.pt").exists():
        print(f"Training {architecture} for {bench.updates:,} updates", flush=True)
        saving = ["--save-dir", directory, "--save-interval", 10**6, "--no-epoch-checkpoints"]
        run_command(*build_training_command(bench, architecture, bench.updates), *saving)
    return path
