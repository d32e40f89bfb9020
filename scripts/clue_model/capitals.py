"""Give names their capitals, where the sources agree on them."""

import re
from collections import Counter, defaultdict

from headword.core.text import restore_capitals

from .sources import Sources, get_display
from .usage import Usage

_CASED_DICTIONARIES = ("dictionaries/oewn", "wordlists/ukacd")
_MIN_USES = 3
# The share of a word's uses in lower case, below which it is a name: `John`, but `china`.
_MAX_LOWER_CASE_SHARES = {"listed": 0.04, "unlisted": 0.25}


class Capitalizer:
    def __init__(self, sources: Sources, usage: Usage) -> None:
        self.uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, count in usage.cased_words.items():
            self.uses[word.lower()][word] = count
        self.forms: dict[str, str] = {}  # the later sources take precedence
        for title, _, source, _ in sources.articles + sources.trivia:
            # Every title starts with a capital, so only a later one marks a name.
            if title[1:] != title[1:].lower() and source != "opentriviaqa":
                self._add_form(title)
        self.lower_case: set[str] = set()
        for name in (
            "dictionaries/plain-summaries",
            "wordlists/famous-names",
            *_CASED_DICTIONARIES,
        ):
            for word in sources.read_headwords(name):
                if word != word.lower():
                    self._add_form(word)
                elif name in _CASED_DICTIONARIES or not word.isalnum():
                    self.lower_case.add(get_display(word))
        self.usage = usage

    def _add_form(self, written: str) -> None:
        self.forms[get_display(written)] = restore_capitals(get_display(written), written)

    def capitalize(self, display: str) -> str:
        if display.isalnum():
            return self._capitalize_word(display)
        by_word = re.sub(r"[a-z]+", self._capitalize_part, display)
        if display in self.lower_case or display not in self.forms:
            return by_word
        # A song or a film is often named after an ordinary phrase, which running text then uses.
        is_phrase = by_word.replace("I", "i") == display and self.usage.get_count(display) >= 20
        return by_word if is_phrase else self.forms[display]

    def _capitalize_word(self, word: str) -> str:
        uses, is_listed = self.uses.get(word, Counter()), word in self.lower_case
        if uses.total() < _MIN_USES + 7 * is_listed:
            return word if is_listed or uses[word] else self.forms.get(word, word)
        max_share = _MAX_LOWER_CASE_SHARES["listed" if is_listed else "unlisted"]
        return word if uses[word] > max_share * uses.total() else uses.most_common(1)[0][0]

    def _capitalize_part(self, match: re.Match[str]) -> str:
        word, is_suffix = match[0], match.string[: match.start()].endswith("'")
        if word == "i" and not is_suffix:
            return "I"
        return word if len(word) <= 2 or is_suffix else self._capitalize_word(word)
