"""The n-gram lines of an ARPA file, parsed and printed in compiled code: `log-probability words [back-off]`."""

import numpy as np

from harkje.jit import njit
from harkje.lm.blocks import NEWLINE, SPACE, TAB, WordTable, find_word, read_word
from harkje.lm.ngram import NEVER

MINUS, PLUS, POINT, ZERO, NINE, BACKSLASH, LETTER_E = b"-+.09\\e"
LOWER_CASE = 0x20  # the bit that makes an ASCII letter small
INFINITY = tuple(b"inf")
DECIMALS = 6
NUMBER_BYTES = DECIMALS + 6  # with a sign, three more digits, a point and a separator
MAX_VALUE = 999.0
NO_FAULT, BAD_LINE, UNLISTED_WORD = range(3)
POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)


@njit(cache=True, nogil=True, _nrt=False)
def parse_lines(text: np.ndarray, table: WordTable, rows: np.ndarray, values: np.ndarray) -> tuple[int, int, int]:
    """Fill a row for each line that is not blank. `values` is the same memory as `rows`, taken as floats.

    Only unigrams add to the table, so that threads can share it for the others. Returns the number of rows, and the
    first fault with its position.
    """
    row, position, order = 0, 0, rows.shape[1] - 2
    while position < len(text):
        fields, values[row, order + 1] = 0, 0
        while text[position] != NEWLINE:
            if text[position] <= SPACE:
                position += 1
                continue
            if fields == order == 1:
                number, position = read_word(table, text, position)
                rows[row, 0] = number - 1
            elif 1 <= fields <= order:
                slot, position = find_word(table, text, position)
                if not table.slots[slot]:
                    return row, UNLISTED_WORD, position
                rows[row, fields - 1] = table.slots[slot] - 1
            else:
                value, position = _parse_number(text, position)
                if fields > order + 1 or not value <= MAX_VALUE or text[position] > SPACE:
                    return row, BAD_LINE, position
                values[row, order + min(fields, 1)] = value if value >= -MAX_VALUE else NEVER
            fields += 1
        if 0 < fields <= order:
            return row, BAD_LINE, position
        row += fields > 0
        position += 1
    return row, NO_FAULT, position


@njit(cache=True, nogil=True, inline="always")
def _parse_number(block: np.ndarray, position: int) -> tuple[float, int]:
    """A decimal number and where it ends; NaN if there is none."""
    sign, start = _parse_sign(block, position)
    if _is_infinity(block, start):
        while block[position] > SPACE:
            position += 1
        return sign * np.inf, position
    digits, position = _parse_digits(block, start, 0.0)
    length, exponent = position - start, 0.0
    if block[position] == POINT:
        start = position + 1
        digits, position = _parse_digits(block, start, digits)
        length, exponent = length + position - start, float(start - position)
    if block[position] | LOWER_CASE == LETTER_E:
        direction, position = _parse_sign(block, position + 1)
        power, position = _parse_digits(block, position, 0.0)
        exponent += direction * power
    scale = POWERS_OF_TEN[300 + int(min(max(exponent, -300.0), 300.0))]
    return sign * digits * scale if length else np.nan, position


@njit(cache=True, nogil=True, inline="always")
def _is_infinity(block: np.ndarray, start: int) -> bool:
    i, n, f = INFINITY
    return block[start] | LOWER_CASE == i and block[start + 1] | LOWER_CASE == n and block[start + 2] | LOWER_CASE == f


@njit(cache=True, nogil=True, inline="always")
def _parse_sign(block: np.ndarray, position: int) -> tuple[float, int]:
    negative = block[position] == MINUS
    return -1.0 if negative else 1.0, position + (negative or block[position] == PLUS)


@njit(cache=True, nogil=True, inline="always")
def _parse_digits(block: np.ndarray, position: int, value: float) -> tuple[float, int]:
    while ZERO <= block[position] <= NINE:
        value = 10 * value + (block[position] - ZERO)
        position += 1
    return value, position


@njit(cache=True, nogil=True)
def print_lines(
    ngrams: np.ndarray,
    log_probs: np.ndarray,
    backoffs: np.ndarray,
    spellings: np.ndarray,
    starts: np.ndarray,
    text: np.ndarray,
) -> int:
    """Write a line for each row to `text` and return the length. Word w and a space are at spellings[starts[w]]."""
    end = np.uint64(0)  # unsigned indices spare a check on every byte
    one = np.uint64(1)
    for row in range(len(ngrams)):
        end = _print_number(log_probs[row], text, end)
        for column in range(ngrams.shape[1]):
            word = ngrams[row, column]
            for index in range(starts[word], starts[word + 1]):
                text[end] = spellings[index]
                end += one
        if backoffs[row]:
            text[end - one] = TAB
            end = _print_number(backoffs[row], text, end)
        text[end - one] = NEWLINE
    return np.int64(end)  # type: ignore[return-value]


@njit(cache=True, nogil=True, inline="always")
def _print_number(value: float, text: np.ndarray, end: np.uint64) -> np.uint64:
    """Write a number and a tab."""
    one, ten = np.uint64(1), np.uint64(10)
    text[end] = MINUS
    end += np.uint64(value < 0)
    digits = np.uint64(min(abs(np.float64(value)), MAX_VALUE) * 10**DECIMALS + 0.5)
    point = end + one + np.uint64(digits >= 10 ** (DECIMALS + 1)) + np.uint64(digits >= 10 ** (DECIMALS + 2))
    for place in range(DECIMALS, 0, -1):
        text[point + np.uint64(place)] = np.uint64(ZERO) + digits % ten
        digits //= ten
    text[point], text[point + np.uint64(DECIMALS + 1)] = POINT, TAB
    for place in range(point - end):
        text[point - one - np.uint64(place)] = np.uint64(ZERO) + digits % ten
        digits //= ten
    return point + np.uint64(DECIMALS + 2)
