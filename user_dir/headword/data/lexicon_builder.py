"""Build a prepared directory's lexicon, counts, common words and phrases."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from headword.core.lexicon import Lexicon, encode_words
from headword.core.text import extract_letters, format_display, restore_capitals
from headword.data.cleaning import TrainingSet
from headword.data.word_breaks import SHORT_WORDS, WordBreaker, count_attested_forms

_MIN_LOWER_CASE_SHARE = 0.1  # with fewer such answers, a file's capitals are only its style
# By length. Most short strings are words of some kind, but few are common ones.
_COMMON_WORD_COUNTS = {3: 350, 4: 1400}
_COMMON_LONG_WORD_COUNT = 20_000


def build_lexicon(training: TrainingSet, listed: Sequence[str], restore_breaks: bool) -> Lexicon:
    """`listed` are further answers, as written in their file."""
    forms = count_attested_forms(training.forms)
    unattested = {
        form for file in training.forms for form in file if extract_letters(form) not in forms
    }
    if restore_breaks:
        breaker = WordBreaker(chain(training.clues, forms.values()))
        progress = tqdm(unattested, desc="word breaks", unit=" answers", leave=False, disable=None)
        unattested = {breaker.restore(letters) for letters in progress}
    capitalized = _find_capitalized_forms([*training.written_answers, listed])
    displays = chain(unattested, map(format_display, listed), forms.values())
    return Lexicon.from_words(
        restore_capitals(display, written) if (written := capitalized.get(display)) else display
        for display in displays
    )


def _find_capitalized_forms(files: Iterable[Iterable[str]]) -> dict[str, str]:
    """Map each display form that mixed-case files always capitalize to its capitalized form."""
    capitalized: dict[str, str] = {}
    lower_case: set[str] = set()
    for answers in map(list, files):
        lower = [answer for answer in answers if answer.islower()]
        if len(lower) >= _MIN_LOWER_CASE_SHARE * len(answers):
            lower_case.update(map(format_display, lower))
            capitalized |= {format_display(form): form for form in answers if form != form.lower()}
    return {display: form for display, form in capitalized.items() if display not in lower_case}


def count_answers(forms_by_file: Sequence[Counter[str]], lexicon: Lexicon) -> NDArray[np.int32]:
    """[entry, file]"""
    counts = np.zeros((len(lexicon), len(forms_by_file)), np.int32)
    for source, forms in enumerate(forms_by_file):
        entries = lexicon.find(encode_words(map(extract_letters, forms)))
        np.add.at(counts[:, source], entries, np.fromiter(forms.values(), np.int32))
    return counts


def select_common_words(clues: Iterable[str], lexicon: Lexicon) -> Lexicon:
    """Select by frequency in the clues and the answers."""
    counts: Counter[str] = Counter()
    for text in chain(clues, lexicon.displays):
        counts.update(re.findall(r"[a-z]+", text.replace("'", "")))
    ranked = [word for word, _ in counts.most_common()]
    words = [word for word in ranked if 4 < len(word) <= 20][:_COMMON_LONG_WORD_COUNT]
    for length, count in _COMMON_WORD_COUNTS.items():
        words += [word for word in ranked if len(word) == length][:count]
    return Lexicon.from_words([*words, *SHORT_WORDS])


def write_phrases(path: Path, phrases: Iterable[str], lexicon: Lexicon) -> None:
    """Phrases of the lexicon are omitted, as `PhraseIndex` searches the lexicon too."""
    displays = set(map(format_display, phrases)).difference(lexicon.displays)
    path.write_text("".join(f"{form}\n" for form in sorted(displays) if re.search("[ -]", form)))
