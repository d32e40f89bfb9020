"""From prose or marked text to a question."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, strategies

from headword import HeadwordError
from headword.cloze.features import CANDIDATE_FEATURES, Features
from headword.cloze.passage import Document, Passage
from headword.cloze.questions import read_questions
from headword.cloze.tokens import tokenize
from headword.cloze.vocabulary import Vocabulary

COMMON = "the . bank police south won beat final said rose winning united states real in of"
VOCABULARY = Vocabulary(COMMON.split())


def find_mentions(text, *choices):
    document, found = Document(text, VOCABULARY.ranks, choices), {}
    for word, span in zip(document.words, document.spans, strict=True):
        if word in document.names:
            found.setdefault(document.names[word], []).append(text[slice(*span)])
    return found


def test_tokenize_matches_the_official_questions():
    words, _ = tokenize("Mr. O’Neill didn’t pay $1,200.50 for the U.S.-made café’s sign -- ___")
    assert " ".join(words) == (
        "mr. o'neill did n't pay $ 1,200.50 for the u.s. - made cafe 's sign -- @placeholder"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On Monday President Abraham Lincoln spoke. Lincoln won.", {"Abraham Lincoln": 2}),
        ("Police said the Bank of England rose.", {"Bank of England": 1}),
        ("The United States and U.S. allies met.", {"United States": 2}),
        (
            "In Italy, the Italian team beat South Korea, not Korea.",
            {"Italy": 2, "South Korea": 1, "Korea": 1},
        ),
        ("Then Julia left, and Julian said so.", {"Julia": 1, "Julian": 1}),
        (
            "Real Madrid beat a Nobel-winning Ban Ki-moon.",
            {"Real Madrid": 1, "Nobel": 1, "Ban Ki-moon": 1},
        ),
        ("PARIS -- Émile Zola wrote in Paris in May 1880.", {"Paris": 2, "Émile Zola": 1}),
        (
            "Marie Curie met Pierre Curie. Curie smiled.",
            {"Marie Curie": 1, "Pierre Curie": 1, "Curie": 1},
        ),
        ("We met Paris Hilton in Paris. Paris was wet.", {"Paris Hilton": 1, "Paris": 2}),
        ("Then Michael Jordan spoke in Jordan.", {"Michael Jordan": 1, "Jordan": 1}),
        ("Nordkap Bank rose. Later Nordkap fell.", {"Nordkap Bank": 2}),
        ("The Chief Executive Tim Cook spoke.", {"Tim Cook": 1}),
        ("Police Raid Bank After Tip\n\nThey met Ada Byrne.", {"Ada Byrne": 1}),
    ],
)
def test_names_are_found_and_linked(text, expected):
    assert {name: len(found) for name, found in find_mentions(text).items()} == expected


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n\r\n"])
def test_heading_ends_a_name_and_a_wrapped_line_does_not(end):
    text = f"News from Paris{end}Marie Curie shared it with Henri\nBecquerel and her husband."
    assert list(find_mentions(text))[-3:] == ["Paris", "Marie Curie", "Henri Becquerel"]


def test_document_accepts_choices_that_are_not_names():
    text = "Marie Curie found radium. Curie named it, and Radium glowed in Paris."
    found = find_mentions(text, "curie", "radium", "lead")
    assert found == {"curie": ["Marie Curie", "Curie"], "radium": ["radium", "Radium"]}


@pytest.mark.parametrize(
    "query", ["___ met Curie", "___ met marie curie", "___ met Madame Marie Curie"]
)
def test_query_names_the_documents_entities(query):
    document = Document("Then Marie Curie met Einstein.", VOCABULARY.ranks)
    assert Passage.from_document(document, query).query == ["@placeholder", "met", "@entity0"]


@pytest.mark.parametrize(
    ("text", "query", "cause"),
    [
        ("Curie won.", "who won", "no blank"),
        ("Curie won.", "___ beat @placeholder", "2 blanks"),
        ("nobody won.", "___ won", "no names"),
        (" \n", "___ won", "empty"),
        ("A" * 500_001, "___ won", "past 500,000"),
        ("Curie won.", "___" + " x" * 200, "past 150"),
    ],
    ids=range(6),
)
def test_passage_with_a_bad_question_names_the_cause(text, query, cause):
    with pytest.raises(HeadwordError, match=cause):
        Passage.from_document(Document(text, {}), query)


def test_features_match_the_papers_definitions():
    document = Document("@entity5 beat @entity2 . @entity5 won the final .", {})
    question, markers = Passage.from_document(document, "___ won the cup").encode(VOCABULARY)
    features = Features.from_question(question, VOCABULARY).candidates
    assert markers == ["@entity5", "@entity2"]
    np.testing.assert_allclose(np.exp(features[:, 0]), [2, 1], rtol=1e-6)
    np.testing.assert_allclose(features[:, 3], [0, 2 / 9])
    assert features[:, 4:8].tolist() == [[0, 1, 0, 1], [0, 0, 0, 0]]


PIECES = [
    *[
        "Al",
        "al",
        "-",
        "of",
        "The",
        "Bank",
        "Curie",
        "U.S.",
        "n't",
        "'s",
        ".",
        '"',
        "___",
        "won",
        "É",
        "İ",
        "ß",
        "🙂",
        "May",
        "3",
        "&",
        "@entity1",
    ],
    "\n\n",
    "\0",
]
TEXTS = strategies.lists(strategies.sampled_from([*PIECES, *" " * 12]), max_size=30).map("".join)


@given(TEXTS, TEXTS, strategies.lists(TEXTS, max_size=2))
def test_passage_from_any_text_is_valid_or_refused(text, query, choices):
    with contextlib.suppress(HeadwordError):
        document = Document(text, VOCABULARY.ranks, choices)
        question, markers = Passage.from_document(document, query + " ___").encode(VOCABULARY)
        features = Features.from_question(question, VOCABULARY).candidates
        assert features.shape == (len(markers), CANDIDATE_FEATURES)
        assert np.isfinite(features).all()
        assert set(document.names) <= set(markers)
        assert document.spans == sorted(document.spans)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_question_files_and_json_lines_agree(tmp_path, encoding):
    document, query = "@entity1 won the café cup .", "@placeholder won"
    lines = ["http://example.org/a", "", document, "", query, "", "@entity1", "", "@entity1:Curie"]
    (tmp_path / "a.question").write_text("\r\n".join(lines), encoding)
    line = f'{{"ID": "a", "document": "{document}", "query": "{query}", "answer": "@entity1"}}'
    (tmp_path / "a.jsonl").write_text(f"\r\n{line}\r\n", encoding)
    for path in (tmp_path, tmp_path / "a.jsonl"):
        assert [row[1:] for row in read_questions(path)] == [
            ("a", document, query, "@entity1", None, "")
        ]


@given(strategies.binary(max_size=60))
def test_any_question_file_gives_one_row(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.question").write_bytes(data)
    [row] = read_questions(path)
    assert row.problem or (row.document and row.query and row.answer)
