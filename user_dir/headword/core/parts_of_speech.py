"""Parts of speech: their names, and their inference from a definition's wording."""

import re

from headword.core.errors import HeadwordError, quote_text

NOUN, VERB, ADJECTIVE, ADVERB = PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
OTHER = "other"  # interjections, prepositions and the like
ABBREVIATIONS = {NOUN: "n", VERB: "v", ADJECTIVE: "adj", ADVERB: "adv", OTHER: "u"}

_LABELS = re.compile(r"(?:\([^)]*\),? ?)*")
_NAMED = re.compile(r"\b(noun|verb|adjective|adverb)\b")
# (the definition's opening, the word's ending, part of speech). The first match applies.
_RULES = [
    (re.compile(rf"(?:{opening})\b"), re.compile(rf".*(?:{ending})"), part_of_speech)
    for opening, ending, part_of_speech in [
        (r"(?:in|to) an? [^.;]*?(?:way|manner|degree|extent)", "", ADVERB),
        (r"in|with|without|to a|by|from|as|at|very|\w+ly", "ly", ADVERB),
        (r"to(?! an? | the )", "", VERB),
        (r"an?|the|any|someone|somebody|something|people|one who|short for|plural", "", NOUN),
        (r"used (?:to (?!describe)|as|when|for)|said (?:to|when)", "", OTHER),
        (r"\w+ing", "ing|ion|ism|ness|ment|ity", NOUN),
        (r"\w+(?:ing|ed)|describes|of|not|able|made|full|very|without|like|more|most|capable"
         r"|similar|so|too|\w+ly|used to describe|free|easy|hard|difficult|impossible",
         "", ADJECTIVE),
        (r"in|on|at|by|with|for|from|toward|towards", "", ADVERB),
        (r"\w+", "ous|ful|less|ive|able|ible|ish|ic|al|ed|ier|iest", ADJECTIVE),
    ]
]  # fmt: skip


def parse_part_of_speech(name: str) -> str:
    """Accept a name or its abbreviation, in any case."""
    text = str(name).strip(" .").lower()
    for part_of_speech in PARTS_OF_SPEECH:
        if text in (part_of_speech, ABBREVIATIONS[part_of_speech]):
            return part_of_speech
    raise HeadwordError(
        f"the part of speech {quote_text(text)} is not one of {', '.join(PARTS_OF_SPEECH)}"
    )


def infer_part_of_speech(word: str, definition: str) -> str:
    """For sources that state none. `to listen in secret` defines a verb."""
    word, definition = word.lower(), definition.lower()
    text = _LABELS.sub("", definition, count=1)
    if named := _NAMED.search(definition.removesuffix(text)):
        return named[1]
    matches = (
        name for opening, ending, name in _RULES if opening.match(text) and ending.fullmatch(word)
    )
    return next(matches, NOUN)
