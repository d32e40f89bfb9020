"""Starting from a pretrained encoder, calibrating, and exporting."""

import json
import math
import shutil
import string

import numpy as np
import onnxruntime
import pytest
import torch
from safetensors.torch import save_file

from headword import Solver
from headword.plugin.export.graph_quantization import quantize_graph
from headword.plugin.export.product_quantization import Quantizer, decode_vectors

from commands import (
    CLUES,
    SIZES,
    assert_agreement,
    build_training_arguments,
    run_command,
    run_refused,
)

WIDTH = 16
PIECES = [
    *string.ascii_lowercase,
    *(f"##{letter}" for letter in string.ascii_lowercase),
    "_",
    "pet",
]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *PIECES]


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = {"model_type": "bert", "hidden_act": "gelu", "intermediate_size": WIDTH, **sizes}
    (directory / "config.json").write_text(json.dumps(config))
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {piece: number for number, piece in enumerate(VOCABULARY)},
    }
    tokenizer = {"version": "1.0", "added_tokens": [], "model": model}
    tokenizer["pre_tokenizer"] = {"type": "BertPreTokenizer"}
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))

    shapes = {
        "embeddings.word_embeddings.weight": (len(VOCABULARY), WIDTH),
        "embeddings.position_embeddings.weight": (512, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    norms, linears = ["embeddings.LayerNorm"], []
    for layer in (f"encoder.layer.{number}" for number in range(2)):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        linears += [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        linears += [
            f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")
        ]
    for name in norms + linears:
        shapes |= {f"{name}.weight": (WIDTH,) * (1 + (name in linears)), f"{name}.bias": (WIDTH,)}
    torch.manual_seed(0)
    save_file(
        {f"bert.{k}": torch.randn(v) for k, v in shapes.items()}, directory / "model.safetensors"
    )
    return directory


def test_gloss2head_config_starts_from_the_tokenizers_encoder(tiny_bert, tmp_path):
    from safetensors.torch import load_file

    bert, data = shutil.copytree(tiny_bert, tmp_path / "bert"), tmp_path / "data"
    splits = ["--train", CLUES, "--valid", CLUES]
    run_command(
        "headword", "prepare", *splits, "--tokenizer", bert, "--restore-breaks", "--out", data
    )
    for updates in (2, 4):
        result = run_command(
            "fairseq-hydra-train",
            *["--config-dir", "configs", "--config-name", "gloss2head", f"task.data={data}"],
            *[f"checkpoint.save_dir={tmp_path}", f"optimization.max_update={updates}"],
            *["model.frozen_layers=1", "+task.source_shares='0.9'", "+model.definition_files='1'"],
        )
    assert "Loaded checkpoint" in result.stdout

    import headword.plugin  # noqa: F401

    ours = torch.load(tmp_path / "checkpoint_last.pt", weights_only=True)["model"]
    theirs = load_file(bert / "model.safetensors")
    words = theirs["bert.embeddings.word_embeddings.weight"]
    assert ours["encoder.embedding.weight"][[0, 2, -1]].equal(words[[2, 3, -1]])  # CLS, SEP, pet
    unchanged = [
        ours[f"encoder.layers.{n}.expand.weight"].equal(
            theirs[f"bert.encoder.layer.{n}.intermediate.dense.weight"]
        )
        for n in range(2)
    ]
    assert unchanged == [True, False]

    shutil.rmtree(bert)  # the checkpoint and the model directory stand alone
    run_command("headword", "export", tmp_path / "checkpoint_last.pt", "--out", tmp_path / "model")
    shutil.rmtree(data)
    assert Solver(tmp_path / "model").solve("Pet that purrs (3)")[0].answer == "cat"


def test_another_tokenizer_is_refused(prepared, tiny_bert, tmp_path):
    arguments = build_training_arguments(prepared, "gloss2head", tmp_path, 1)
    message = run_refused("fairseq-train", *arguments, "--pretrained-encoder", tiny_bert)
    assert f"headword prepare --tokenizer {tiny_bert}" in message


@pytest.mark.parametrize("arch", SIZES)
def test_exported_model_agrees_with_interactive(prepared, trained, exported, arch):
    assert_agreement(prepared, trained(arch), exported(arch))


def test_calibration_lowers_the_loss_and_is_stored_in_the_checkpoint(prepared, trained, tmp_path):
    checkpoint, directory = tmp_path / "calibrated.pt", tmp_path / "model"
    (table := tmp_path / "new.csv").write_text(
        "clue,answer\nWhat cats chase,DOG\nIt eats hay,HORSE\n"
    )
    options = ["--descriptions", table, "--out", checkpoint]
    report = run_command("headword", "calibrate", trained("gloss2head"), *options).stderr
    *_, before, _, after, _ = report.split()
    assert float(after) < float(before)
    run_command("headword", "export", checkpoint, "--data", prepared, "--out", directory)
    assert json.loads((directory / "mixers.json").read_text()).keys() == {
        "with_length",
        "without_length",
    }
    assert_agreement(prepared, checkpoint, directory)


@pytest.mark.parametrize(("flags", "threshold"), [([], math.log(0.1)), (["--no-guesses"], -40)])
def test_calibration_stores_the_decoding_threshold(trained, tmp_path, flags, threshold):
    run_command("headword", "calibrate", trained("gloss2head"), *flags, "--out", tmp_path / "c.pt")
    rerankers = torch.load(tmp_path / "c.pt")["task_state"]["mixers"]
    assert rerankers["with_length"]["decoding_threshold"] == threshold
    assert rerankers["without_length"]["decoding_threshold"] == math.log(0.1)


def test_quantized_layers_are_accurate_and_batch_invariant():
    from onnx import helper, numpy_helper

    random = np.random.default_rng(0)
    weights = {name: random.normal(size=(300, 300)).astype(np.float32) for name in ("table", "w")}
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "rows"], ["x"]),
            helper.make_node("Gemm", ["x", "w"], ["y"], transB=1),
        ],
        "graph",
        [helper.make_tensor_value_info("rows", 7, ["n"])],
        [helper.make_tensor_value_info("y", 1, ["n", 300])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    quantize_graph(model)
    assert model.ByteSize() < 200_000
    session = onnxruntime.InferenceSession(model.SerializeToString())
    [together], [alone] = (session.run(None, {"rows": np.arange(n)}) for n in (9, 1))
    exact = weights["table"][:9] @ weights["w"].T
    assert np.linalg.norm(together - exact) < 0.03 * np.linalg.norm(exact)
    assert np.array_equal(together[:1], alone)


def test_quantised_vectors_are_close():
    vectors = torch.randn(2000, 8, generator=torch.Generator().manual_seed(0))
    quantizer = Quantizer.from_vectors(vectors, torch.ones(8), 1)
    rebuilt = decode_vectors(quantizer.encode(vectors), quantizer.codebooks)
    assert (rebuilt - vectors).norm() < 0.03 * vectors.norm()


def test_quantizer_weights_lower_the_error_on_their_axes():
    vectors = torch.randn(2000, 4, generator=torch.Generator().manual_seed(0))
    quantizer = Quantizer.from_vectors(vectors, torch.tensor([8.0, 1, 1, 1]), 4)
    errors = (decode_vectors(quantizer.encode(vectors), quantizer.codebooks) - vectors).std(0)
    assert errors[0] < errors[1:].min() / 4
