"""Encodes, crosses and mutates bit strings, which are packed as one word per variable.

Bit 0 of the string is the highest bit of the first word.
"""

import functools

import numpy as np

from tsp_core.engine.variables import HIGH, LAST_STEP, LOW, STEP, value_at_step
from tsp_core.jit.decorators import Array, inline, kernel, signed
from tsp_core.jit.randomness import below, random_word, two_below, uniform
from tsp_core.operators.operator import NO_REPORT, Operator, Operators, Report

ONE_POINT, TWO_POINT, UNIFORM = range(3)
MAX_BITS = 53


def bit_widths(box: Array, bits: int) -> Array:
    """Return the number of bits that each variable's steps need, or `bits` if it is continuous."""
    needed = np.array([int(last).bit_length() for last in box[LAST_STEP]])
    return np.where((box[STEP] > 0) | (box[LOW] == box[HIGH]), needed, bits)


class BitCoding:
    """Converts between points and bit strings, in plain binary or Gray code."""

    def __init__(self, box: Array, widths: Array, is_gray: bool) -> None:
        self.widths = widths
        self.ends = np.cumsum(self.widths)
        self.length = int(self.ends[-1])
        self._box, self._is_gray, self._codes = box, is_gray, 2.0**self.widths
        # Spare codes are spread evenly over the steps, instead of piling up at one end.
        self._per_code = np.where(
            box[STEP] > 0,
            (box[LAST_STEP] + 1) / self._codes,
            (box[HIGH] - box[LOW]) / np.maximum(self._codes - 1, 1),
        )
        self._owners = np.repeat(np.arange(len(self.widths)), self.widths)

    def decode(self, genes: Array) -> Array:
        points = np.empty(genes.shape)
        _decode(genes, self._box, self._per_code, self._is_gray, points)
        return points

    def encode(self, points: Array) -> Array:
        low, step = self._box[LOW], self._box[STEP]
        per_code = np.where(self._per_code > 0, self._per_code, 1)
        indices = np.rint((points - low) / np.where(step > 0, step, per_code))
        codes = np.where(step > 0, np.ceil(indices / per_code), indices)
        codes += (step > 0) & (np.floor(codes * per_code) < indices)  # against rounding
        numbers = codes.clip(0, self._codes - 1).astype(np.int64)
        return numbers ^ (numbers >> 1) if self._is_gray else numbers

    def unpack(self, genes: Array) -> Array:
        """Return the genes with one column of zeros and ones per bit."""
        return genes[:, self._owners] >> (self.ends[self._owners] - 1 - np.arange(self.length)) & 1

    def pack(self, bits: Array) -> Array:
        weighted = bits.astype(np.int64) << (self.ends[self._owners] - 1 - np.arange(self.length))
        genes, has_bits = np.zeros((len(bits), len(self.widths)), np.int64), self.widths > 0
        if self.length:
            genes[:, has_bits] = np.add.reduceat(
                weighted, (self.ends - self.widths)[has_bits], axis=1
            )
        return genes

    def cross(
        self, genes: Array, rate: float, stream: Array, report: Report = NO_REPORT, *, method: int
    ) -> None:
        cuts = report.table("cuts", len(genes) // 2, 2)
        masks = report.table("masks", len(genes) // 2, len(self.ends))
        _cross(method, genes, self.ends, self.widths, rate, stream, cuts, masks)

    def flip(self, genes: Array, chance: float, stream: Array) -> None:
        """Flip each bit with the given chance."""
        if chance > 0 and self.length:
            _flip(genes, self.ends, self._owners, min(chance, 1.0), stream)


@kernel
def _decode(genes: Array, box: Array, per_code: Array, is_gray: bool, points: Array) -> None:
    words, numbers = genes.reshape(-1), points.reshape(-1)
    for i in range(len(words)):
        number = words[i]
        for shift in (1, 2, 4, 8, 16, 32):
            number ^= number >> shift
        numbers[i] = number if is_gray else words[i]
    for point in points:
        for variable in range(len(point)):
            scaled = point[variable] * per_code[variable]
            if box[STEP, variable]:
                point[variable] = value_at_step(box, variable, np.floor(scaled))
            else:
                point[variable] = min(box[LOW, variable] + scaled, box[HIGH, variable])


@inline
def _bits_from(cut: int, end: int, width: int) -> int:
    """Return the mask of a word's bits that lie at or after `cut` in the string."""
    return (1 << max(0, min(end - cut, width))) - 1


@kernel
def _cross(
    method: int,
    genes: Array,
    ends: Array,
    widths: Array,
    rate: float,
    stream: Array,
    cuts: Array,
    masks: Array,
) -> None:
    """Cross each pair of rows with probability `rate`, exchanging the bits under a mask."""
    length = ends[len(ends) - 1]
    for pair in range(0, len(genes) - 1, 2):
        if length < 2 or uniform(stream) >= rate:
            continue
        low, high = 1 + below(stream, length - 1), length
        if method == TWO_POINT:
            low, high = two_below(stream, length + 1)
        for word in range(len(ends)):
            mask = _bits_from(low, ends[word], widths[word]) ^ _bits_from(
                high, ends[word], widths[word]
            )
            if method == UNIFORM:
                mask = signed(random_word(stream))
            if len(masks):
                masks[pair // 2, word] = mask
                cuts[pair // 2, 0], cuts[pair // 2, 1] = low, low if method == UNIFORM else high
            difference = (genes[pair, word] ^ genes[pair + 1, word]) & mask
            genes[pair, word] ^= difference
            genes[pair + 1, word] ^= difference


@inline
def gap_to_next(stream: Array, log_of_failure: float) -> int:
    """Draw how many trials fail before one succeeds, which saves a random draw for every gene."""
    return signed(min(np.log(1.0 - uniform(stream)) / log_of_failure, 1e18))


@kernel
def _flip(genes: Array, ends: Array, owners: Array, chance: float, stream: Array) -> None:
    log_of_failure = np.log1p(-chance)
    bit = gap_to_next(stream, log_of_failure)
    for row in genes:
        while bit < len(owners):
            row[owners[bit]] ^= 1 << (ends[owners[bit]] - 1 - bit)
            bit += 1 + gap_to_next(stream, log_of_failure)
        bit -= len(owners)


# Each takes a coding, genes, a rate, a stream and a report, and crosses the genes in place.
CROSSOVERS = Operators(
    *(
        Operator(
            name,
            label,
            "The child has B's bit where the mask is 1, and A's where it is 0.",
            functools.partial(BitCoding.cross, method=method),
        )
        for method, name, label in (
            (ONE_POINT, "one-point", "One point"),
            (TWO_POINT, "two-point", "Two points"),
            (UNIFORM, "uniform", "Uniform"),
        )
    )
)
