"""The stated limits on input."""

from headword.core.errors import HeadwordError

MAX_ANSWER_LETTERS = 64  # one bit per letter in a 64-bit mask
MAX_CLUE_CHARACTERS = 2000
MAX_CLUE_TOKENS = 500  # within the 512 positions of BERT-family encoders
MAX_PATTERN_CHARACTERS = 1000
MAX_ANSWERS = 10_000  # for one clue
MAX_TOPIC_COUNT = 5
MAX_LINE_CHARACTERS = 25_000_000  # of a table or a list
MAX_ARTICLE_CHARACTERS = 500_000
MAX_ARTICLE_BYTES = 5 * MAX_ARTICLE_CHARACTERS  # of its file, whatever the encoding
MAX_QUERY_TOKENS = 150
MAX_CHOICES = 200
MAX_PUZZLE_BYTES = 2_000_000  # unpacked
MAX_GRID_SIDE = 40
MAX_GRID_ENTRIES = 1000
MAX_BODY_BYTES = 2_000_000  # of a request to the server
MAX_SERVED_ANSWERS = 1000


def validate_count(answers: int, name: str = "the number of answers") -> int:
    if not 1 <= answers <= MAX_ANSWERS:
        raise HeadwordError(f"{name} must be from 1 to {MAX_ANSWERS:,}")
    return answers
