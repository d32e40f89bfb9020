import gzip

import numpy as np
import pytest

from headword import HeadwordError
from headword.data.word_vectors import read_word_vectors

ROWS = [("Cat", [9, 9, 9]), ("cat", [1, 2, 3]), ("Ice_Cream", [0.5, -1, 2]), ("owl", [0, 0, 1])]
TEXT = "".join(f"{word} {' '.join(map(str, numbers))}\n" for word, numbers in ROWS).encode()
BINARY = b"4 3\n" + b"".join(
    f"{w} ".encode() + np.array(n, "<f4").tobytes() + b"\n" for w, n in ROWS
)
FILES = {
    "glove.txt": TEXT,
    "windows.txt": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n\r\n"),
    "tabs.txt": TEXT.replace(b" ", b"\t"),
    "word2vec.txt": b"4 3\n" + TEXT,
    "word2vec.bin": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY),
    "spaces.txt": TEXT + b"cat in a hat 7 7 7\n",
}


@pytest.mark.parametrize("name", FILES)
def test_read_word_vectors_gives_the_same_vectors_for_every_format(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    vectors = read_word_vectors(tmp_path / name, {"cat", "ice cream", "dog"})
    assert [(word, vector.tolist()) for word, vector in vectors.items()] == [
        ("cat", [1, 2, 3]),
        ("ice cream", [0.5, -1, 2]),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "first line"),
        (b"clue\tanswer\n", "first line"),
        (BINARY[:-6], "cut short"),
        (b"owl 1 2\ncat 1\n", "does not have 2 numbers"),
        (b"owl 1 2\ncat 1 nan\n", "does not have 2 numbers"),
        (b"owl 1 2\n", "none of the words"),
    ],
)
def test_read_word_vectors_on_a_bad_file_names_the_cause(tmp_path, data, cause):
    (tmp_path / "vectors").write_bytes(data)
    with pytest.raises(HeadwordError, match=cause):
        read_word_vectors(tmp_path / "vectors", {"cat"})
