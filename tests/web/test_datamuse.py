import re

import pytest
import requests

from commands import run_command, run_server


def get_words(address, **parameters):
    response = requests.get(f"{address}/words", parameters)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(
    ("pattern", "regex"),
    [("?????,*y*", r"(?=.*y)[\w']{5,6}"), ("b???-e", "b[^e ]{3,4}"), ("* cream", ".+[ -]cream")],
)
def test_sp_means_what_it_means_in_onelook(address, pattern, regex):
    words = [row["word"] for row in get_words(address, sp=pattern, max=50)]
    assert len(words) == 50
    assert [word for word in words if not re.fullmatch(regex, word)] == []


@pytest.mark.parametrize("number", ["007", "42", "1984"])
def test_number_is_a_word_and_not_a_length(address, number):
    assert {row["word"] for row in get_words(address, sp=number)} <= {number}


def test_relations_and_topics(address):
    def list_words(**parameters):
        return [row["word"] for row in get_words(address, **parameters)]

    assert {"silent", "enlist"} <= set(list_words(sp="//listen"))
    assert list_words(rel_syn="sofa", sp="c*") == ["couch"]
    assert "stingy" in list_words(rel_ant="generous")
    assert list_words(ml="pitch", topics="music") != list_words(ml="pitch")
    assert (list_words(sp="paris"), list_words(sp="paris", v="enwiki")) == (["paris"], ["Paris"])


def test_metadata_and_echo(address):
    [row] = get_words(address, ml="the land beside a river", sp="bank", md="dp")
    assert row["tags"] == ["n", "v"]
    assert row["defs"][0].startswith("n\tsloping land")
    [row] = get_words(address, sp="mice", qe="sp", md="d")
    assert (row["word"], row["tags"], row["defHeadword"]) == ("mice", ["query"], "mouse")
    assert [row["word"] for row in get_words(address, sp="zzqx", qe="sp")] == ["zzqx"]


@pytest.mark.parametrize("query", ["md=f", "v=es", "qe=sp", "rel_rhy=a", "ml=dog"])
def test_unsupported_parameter_is_refused(address, query):
    assert requests.get(f"{address}/words?ml=cat&{query}").status_code == 400


def test_own_endpoints_give_meanings_counts_and_pages(address):
    def solve(**parameters):
        return requests.get(f"{address}/api/solve", parameters).json()

    first, second = solve(pattern="?a?e?s", n=20), solve(pattern="?a?e?s", offset=10)
    assert first["answers"][10:] == second["answers"]
    assert first["match_count"] > 100
    [found] = solve(clue="move fast", pos="verb", meanings=True, n=1)["answers"]
    assert found["meaning"]["part_of_speech"] == "verb"
    assert (
        requests.get(f"{address}/api/define?word=went").json()["meanings"][0]["base_form"] == "go"
    )


def test_glossary_and_cors_are_options_of_the_server(address, tmp_path):
    def get_allowed_origin(url, origin):
        response = requests.get(f"{url}/words?sp=cat", headers={"Origin": origin})
        return response.headers.get("Access-Control-Allow-Origin")

    (table := tmp_path / "terms.tsv").write_text(
        "word\tdefinition\nC++\ta language with templates\n"
    )
    assert get_allowed_origin(address, "https://example.org") is None
    with run_server("--glossary", table, "--cors", "https://Example.org:443/") as (_, url):
        assert get_words(url, ml="language that has templates")[0]["word"] == "C++"
        assert get_allowed_origin(url, "https://example.org") == "https://example.org"
        assert get_allowed_origin(url, "https://example.com") is None
    assert "not an origin" in run_command("headword", "serve", "--cors", "*", status=2).stderr
