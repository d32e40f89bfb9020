"""Format answers and meanings for a terminal."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from headword.cli.common import escape_text, format_probability, format_probability_lines
from headword.core.errors import HeadwordError

if TYPE_CHECKING:
    from headword.runtime.answers import Answer, Answers
    from headword.runtime.meanings import Meaning
    from headword.runtime.solver import Result

_MAX_ALIGNED_WIDTH, _MIN_DEFINITION_WIDTH = 24, 30


def format_answers(result: "Result") -> str:
    if isinstance(result, HeadwordError):
        return f"  error: {result}"
    if meanings := [found.meaning for found in result if found.meaning]:
        width = min(max(len(found.answer) for found in result), _MAX_ALIGNED_WIDTH)
        lines = [
            *(_format_defined_answer(found, width) for found in result),
            *format_credit(meanings),
        ]
    elif result:
        rows = [(escape_text(a.answer), a.probability, _format_note(a)) for a in result]
        lines = format_probability_lines(rows)
    else:
        lines = [] if result.withheld_count else ["  No answer fits."]
    return "\n".join([*lines, *_format_counts(result)])


def format_meaning(meaning: "Meaning", prefix: str) -> str:
    """Wrap the definition under its own first character."""
    from headword.core.parts_of_speech import ABBREVIATIONS, OTHER
    from headword.io.dictionary import PLAIN

    label = "" if meaning.part_of_speech == OTHER else f"{ABBREVIATIONS[meaning.part_of_speech]}."
    base_form = f"({meaning.base_form}) " if meaning.base_form else ""
    prefix += f"{label:<5}"
    text = escape_text(base_form + meaning.definition + " *" * (meaning.source == PLAIN))
    width = max(shutil.get_terminal_size().columns - len(prefix) - 1, _MIN_DEFINITION_WIDTH)
    return prefix + f"\n{' ' * len(prefix)}".join(textwrap.wrap(text, width))


def format_credit(meanings: Iterable["Meaning"]) -> list[str]:
    from headword.io.dictionary import PLAIN, WORDNET

    credits = {WORDNET: f"{WORDNET} (CC BY 4.0)", PLAIN: f"* {PLAIN}"}
    sources = {meaning.source for meaning in meanings}
    used = "; ".join(credit for source, credit in credits.items() if source in sources)
    return [f"  From {used}"] if used else []


def _format_defined_answer(found: "Answer", width: int) -> str:
    note = f"{_format_note(found)}  ".lstrip()
    share = format_probability(found.probability)
    prefix = f"  {escape_text(found.answer):<{width}}  {share:>6}  {note}"
    return format_meaning(found.meaning, prefix) if found.meaning else prefix.rstrip()


def _format_note(found: "Answer") -> str:
    return "(guess)" if found.guess else "" if found.score is None else f"(score {found.score:g})"


def _format_counts(answers: "Answers") -> list[str]:
    lines = []
    if count := answers.withheld_count:
        share = format_probability(answers.withheld_probability)
        lines.append(f"  Withheld as slurs: {count} ({share}). --allow-slurs shows them.")
    if count := answers.match_count or 0:
        is_partial = len(answers) + answers.withheld_count < count
        lines.append(f"  {count:,} match{'es' * (count > 1)}{'; --all lists them' * is_partial}.")
    return lines
