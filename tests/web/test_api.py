from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from datamuse import Datamuse

from headword.grid.formats import parse_puzzle

from commands import ARTICLE, SAMPLE_FILL, run_refused
from puzzles import FORMS, zip_file


def test_existing_datamuse_client_works(address):
    client = Datamuse()
    client.api_root = address
    found = client.words(ml="garlic unit", sp="C???E", max=5)
    assert (len(found), found[0]["word"], set(found[0])) == (5, "clove", {"word", "score"})
    scores = [row["score"] for row in client.words(ml="a device for opening wine bottles")]
    assert (len(scores), type(scores[0]), scores) == (100, int, sorted(scores, reverse=True))
    assert client.words(ml="garlic unit", sp="zq?xj") == []
    assert "ice cream" in [row["word"] for row in client.suggest(s="Ice cr", max_results=5)]


def test_max_is_capped(address):
    assert len(requests.get(f"{address}/words?sp=s*&max=5000").json()) == 1000
    assert (
        requests.get(f"{address}/words").json() == requests.get(f"{address}/sug?s=%3F").json() == []
    )


def test_concurrent_requests_get_their_own_answers(address):
    def get_best_answer(clue):
        found = requests.get(f"{address}/api/solve", {"clue": clue, "n": 1}).json()
        return found["answers"][0]["answer"] if "answers" in found else None

    clues = {"Garlic unit (5)": "clove", "Pet (0)": None, "Flightless bird (3)": "emu"}
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(get_best_answer, [*clues] * 20)) == [*clues.values()] * 20


def test_grid_is_opened_filled_and_saved(address):
    def post_puzzle(path, **query):
        return requests.post(f"{address}/api/grid{path}", FORMS["puz"], params=query)

    opened = post_puzzle("/open")
    assert (opened.json()["width"], len(opened.json()["entries"])) == (5, 10)
    assert opened.json()["has_solution"]
    assert "SHELL" not in opened.text
    assert opened.json()["letters"] == {}
    assert post_puzzle("").json()["grid"] == SAMPLE_FILL
    typed = "." * 15 + "FO" + "." * 8
    hint = post_puzzle("/hint", entry="6A", letters=typed).json()
    assert (hint["answer"], hint["differences"]) == ("PORT", [1])
    verification = post_puzzle("/verify", scope="6A", letters=typed).json()
    assert (verification["checked_count"], verification["wrong"]) == (2, [[3, 0]])
    saved = post_puzzle("/save", kind="ipuz", letters="..z(ox)" + "." * 21).content
    assert parse_puzzle(saved).puzzle.letters == {2: "Z", 3: "OX"}


def test_cloze_endpoint_fills_the_blank(address):
    text = "🙂 " + ARTICLE.read_text()
    found = requests.post(f"{address}/api/cloze", json={"document": text, "query": "sent from ___"})
    [mention] = found.json()["answers"][0]["mentions"]
    assert text[mention["start"] : mention["end"]] == "Hobart"


@pytest.mark.parametrize(
    ("path", "options", "status", "cause"),
    [
        ("/words?ml=cat&rel_rhy=hat", {}, 400, "'rel_rhy'"),
        ("/sug?s=a&v=es", {}, 400, "query.v"),
        ("/words?ml=cat&max=0", {}, 400, "max"),
        ("/words?ml=" + "a" * 2001, {}, 400, "limit is 2,000"),
        ("/words?sp=" + "*a" * 100, {}, 400, "at most 64"),
        ("/api/solve?clue=cat&n=1001", {}, 400, "1000"),
        ("/", {"headers": {"Host": "localhost.example.org"}}, 400, "Host"),
        ("/api/grid", {"data": b"x", "headers": {"Origin": "http://example.org"}}, 403, "site"),
        ("/api/grid", {"data": b" " * 2_000_001}, 413, "2,000,000"),
        ("/api/grid", {"data": iter([b" " * 1_000_001] * 2)}, 413, "2,000,000"),
        ("/api/grid", {"data": zip_file(b" " * 30_000_000)}, 400, "2,000,000"),
        ("/api/grid?letters=AB", {"data": FORMS["xd"]}, 400, "25 characters"),
        ("/api/cloze", {"json": {"document": "a" * 500_001, "query": "___"}}, 400, "500000"),
        ("/api/cloze", {"json": {"document": "Curie won", "query": "who"}}, 400, "no blank"),
        ("/api/cloze", {"json": {"document": "Curie \ud800", "query": 5}}, 400, "body"),
    ],
    ids=range(15),
)
def test_refusals_name_their_cause(address, path, options, status, cause):
    method = "POST" if options.keys() & {"data", "json"} else "GET"
    response = requests.request(method, address + path, **options)
    assert (response.status_code, cause in response.json()["error"]) == (status, True)


def test_endpoints_are_documented_offline(address):
    paths = requests.get(f"{address}/openapi.json").json()["paths"]
    assert {"/api/solve", "/api/grid", "/api/cloze", "/words", "/sug"} <= set(paths)
    assert "://" not in requests.get(f"{address}/docs").text


def test_serve_on_a_port_in_use_prints_one_error(address):
    assert "cannot listen" in run_refused("headword", "serve", "--port", address.rpartition(":")[2])
