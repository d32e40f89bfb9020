import numpy as np
import onnx
import pytest

from headword.core.lexicon import Lexicon
from headword.io.model_directory import ModelDirectory, QuantizedTable
from headword.plugin.export.stored_table import read_answer_vectors
from headword.runtime.answer_table import MAX_UNDECODED_VECTORS, AnswerTable
from headword.runtime.constant_product import PRODUCT_GRAPH
from headword.runtime.model import SHIPPED_MODEL

GRAPH = """<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
product (uint8[row, width] rows, float[row, 1] scales) => (float[row, column] products)
<float one = {1}, uint8 zero = {63}> {
    products = com.microsoft.MatMulIntegerToFloat(rows, matrix, scales, one, zero)
}"""


def test_product_graph_matches_its_source():
    assert onnx.load(PRODUCT_GRAPH) == onnx.parser.parse_model(GRAPH)


def test_int8_scores_match_floats_and_are_batch_invariant():
    files = ModelDirectory(SHIPPED_MODEL)
    vectors = read_answer_vectors(files)[0][files.lexicon.get_length_range(3)].numpy()
    table, clues = AnswerTable(files.load_table(), files.lexicon), 20 * vectors[:9]
    errors = table.compute_scores(clues, 3) - clues @ vectors.T
    assert errors.std() < 0.07
    assert np.abs(errors).max() < 0.02 * 20
    assert np.array_equal(table.compute_scores(clues[:1], 3), table.compute_scores(clues, 3)[:1])
    assert table.compute_scores(clues, 64).shape == (9, 0)


@pytest.mark.parametrize("seed", range(3))
def test_scores_from_codes_equal_those_of_the_decoded_table(seed):
    rng = np.random.default_rng(seed)
    lexicon = Lexicon.from_words(map(str, range(1000)))
    refined = np.sort(rng.choice(1000, 200, replace=False))
    stages = [
        QuantizedTable(
            rng.integers(256, size=(count, 5), dtype=np.uint8),
            rng.normal(size=(5, 256, 3)).astype(np.float16),
            entries,
        )
        for count, entries in ((1000, None), (200, refined))
    ]
    table = AnswerTable(stages, lexicon)
    clues = rng.normal(size=(MAX_UNDECODED_VECTORS, 15)).astype(np.float32)
    for length in (1, 2, 3):
        from_codes, decoded = (table.compute_scores(clues, length) for _ in range(2))
        assert np.array_equal(from_codes, decoded)
