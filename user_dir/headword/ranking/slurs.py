"""The answers that are withheld unless `allow_slurs` is set."""

import re
from collections.abc import Iterable
from functools import lru_cache

_ALWAYS = """
    abbo bohunk boong bulldike bulldyke coonass dago darkey darkie darky dothead faggoty faggy gippo
    golliwog golliwogg greaseball gypo gypped gypping gyppo halfbreed halfcaste heeb honkey honkie
    hymie injun jewboy jewess jigaboo junglebunny kike lesbo lezzie lezzy mongoloid mulatto negress
    negroid nigga nigger octoroon ofay paki picaninny piccaninny pickaninny pikey polack poofter
    poove quadroon raghead shemale shvartze spaz spazz spik tard towelhead wetback wigger wog yid
    zipperhead
"""
# These are offered only to a clue that asks for their innocent sense. The values are its cues.
_INNOCENT_SENSES = {
    "beaner": "pitch|baseball",
    "chinaman chinamen": "cricket|bowl|porcelain",
    "chinky": "crack|crevice|fissure",
    "coolie": "hat|lampshade",
    "fag": "cig|smoke|gasper|tire|weary|exhaust|drudge|chore|toil|eton",
    "faggot": "stick|twig|bundle|wood|kindling|meatball|liver|offal|embroider",
    "gook": "goo|gunk|sludge|slime|sticky|muck|glop",
    "gyp": "pain|cambridge|servant",
    "jap": "abbr|motorcycle",
    "kafir kaffir": "lime|corn|sorghum|grain|lily|plum|mining",
    "negro": "rio|river|amazon|tributar|spanish|colou?r|blanco|league|baseball|college",
    "redskin": "potato|peanut|apple|nfl|washington|football",
    "retarded": "slow|delay|hinder|imped|held (?:back|up)|ignition",
    "sambo": "martial|wrestl|judo|sandwich",
    "sheeny": "shin|gloss|lustr|glisten",
    "spic spick": "span|clean|neat|tidy",
    "squaw": "valley|olympic|ski|resort|tahoe",
    "trannie tranny": "transmission|transistor|gear|radio|car|auto|slide",
    "wop": "doo",
}
# These are mostly innocent (a chink in a wall), so only clues about people withhold them.
_OF_PEOPLE = """
    abo chink coon cripple dike dyke fairy homo honky kraut mick nip pansy poof retard spade
    spastic spook whitey
"""
_ABOUT_PEOPLE = re.compile(
    r"\b(?:offensive|slur|derogatory|disparaging|pejorative|insult\w*|racis[tm]|racial|ethnic"
    r"|gay|lesbian|homosexual|effeminate|transgender|disabled|handicapped|stupid|aborigin\w+"
    r"|(?:black|white|african|asian|chinese|japanese|german|irish|indian|native|american|mexican) "
    r"(?:person|people|wom[ae]n|m[ae]n))s?\b"
)
_EXEMPT = re.compile(
    r"spick?.and.span|rio negro|negro leagues?|squaw valley|fag.ends?|doo.wop|kaffir (?:lime|corn)"
)
_ANYWHERE = re.compile(r"(?<!s)nigg(?:er|a(?!rd)|uh)")


def _add_plurals(words: Iterable[str]) -> frozenset[str]:
    singulars = list(words)
    plurals = [word + "es" for word in singulars if word.endswith(("o", "s"))]
    plurals += [word[:-1] + "ies" for word in singulars if word.endswith("y")]
    return frozenset([*singulars, *plurals, *(word + "s" for word in singulars)])


_CUES = {_add_plurals(k.split()): re.compile(rf"\b(?:{v})") for k, v in _INNOCENT_SENSES.items()}
_DEFAULT_WORDS = _add_plurals(_ALWAYS.split()).union(*_CUES)
ALL_LISTED_WORDS = _DEFAULT_WORDS | _add_plurals(_OF_PEOPLE.split())


@lru_cache(maxsize=2**10)
def select_withheld_words(clue: str) -> frozenset[str]:
    if _ABOUT_PEOPLE.search(clue):
        return ALL_LISTED_WORDS
    return _DEFAULT_WORDS.difference(*(words for words, cue in _CUES.items() if cue.search(clue)))


def is_slur(display: str, clue: str = "") -> bool:
    """`clue` is normalized. With none, a word that needs a cue counts as a slur."""
    words = _find_listed_words(display)
    return words is None or bool(words and not words.isdisjoint(select_withheld_words(clue)))


@lru_cache(maxsize=2**16)
def _find_listed_words(display: str) -> frozenset[str] | None:
    """Return None for an answer that is withheld whatever the clue."""
    if _ANYWHERE.search(display := display.lower()):
        return None
    words = re.split("[ -]", _EXEMPT.sub("", display).replace("'", ""))
    return ALL_LISTED_WORDS.intersection([*words, "".join(words)])
