"""Seeded inputs: the edges of each type, and random values near them."""

from __future__ import annotations

import re
from functools import cache
from random import Random
from typing import NamedTuple


class Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int

    @property
    def bits(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def infinity(self) -> int:
        return 2 * self.bias + 1 << self.fraction_bits

    def is_nan(self, bits: int) -> bool:
        magnitude = bits % 2 ** (self.bits - 1)
        return magnitude == 0x7F if self == (4, 3) else magnitude > self.infinity

    def number(self, exponent: int, fraction: int) -> int:
        """Positive, and finite however large the exponent is."""
        return min(max(exponent + self.bias, 0), 2 * self.bias) << self.fraction_bits | fraction


FORMATS = {
    **{"f64": Format(11, 52), "f32": Format(8, 23), "tf32": Format(8, 23)},
    **{"f16": Format(5, 10), "bf16": Format(8, 7), "e5m2": Format(5, 2), "e4m3": Format(4, 3)},
}
STYLES = 8  # Of factors.
# Where narrower types overflow, become subnormal or vanish.
EXPONENTS = (-150, -149, -133, -127, -126, -25, -24, -15, -14, -9, 7, 8, 15, 16, 31, 32, 63, 127)


def element_of(type_name: str) -> str:
    return re.sub(r"x\d$", "", type_name)


def bits_of(element: str) -> int:
    return FORMATS[element].bits if element in FORMATS else int(element[1:])


@cache
def edges(element: str) -> list[int]:
    """The most telling come first."""
    if f := FORMATS.get(element):
        one, sign, least = f.number(0, 0), 1 << f.bits - 1, 1 << f.fraction_bits
        nan = f.infinity | least >> 1
        magnitudes = [0, one, f.infinity, nan | 1, 1, f.infinity - 1, f.infinity | 1, sign - 1]
        magnitudes += [least, least - 1, one - 1, one + 1, one - least, one | least >> 1]
        magnitudes += [f.number(1, 0), f.number(1, least >> 2), sign - 9]
        return [magnitude | bit for magnitude in magnitudes for bit in (0, sign)]
    top = 1 << bits_of(element) - 1
    small = [2, -2, 31, 32, 33, 7, 8, 15, 16, 63, 64, 65, 127, 128, -128, -129, 255, 256]
    wide = [top + 1, 0x7FFF, 0x8000, 0xFFFF, 1 << 23, 1 << 24, 1 << 31, 1 << 32]
    return [value % (2 * top) for value in (0, 1, -1, top, top - 1, *small, *wide)]


def _fraction(random: Random, bits: int) -> int:
    """Often with few bits set, which makes ties."""
    dropped = random.choice((0, random.randrange(bits + 1)))
    return (random.getrandbits(bits) >> dropped << dropped) - (random.random() < 0.1) & 2**bits - 1


def _signed(random: Random, f: Format, exponent: int) -> int:
    magnitude = f.number(exponent, _fraction(random, f.fraction_bits))
    return magnitude | random.getrandbits(1) << f.bits - 1


def any_value(random: Random, element: str) -> int:
    bits, roll = bits_of(element), random.random()
    if roll < 0.1:
        return random.choice(edges(element))
    if roll < 0.35:
        return random.getrandbits(bits)
    if f := FORMATS.get(element):
        exponent = random.randint(-4, 4) if roll < 0.75 else random.choice(EXPONENTS)
        return _signed(random, f, exponent)
    small = (
        random.randrange(40) if roll < 0.7 else _fraction(random, bits) >> random.randrange(bits)
    )
    return (small if random.random() < 0.75 else -small) % 2**bits


def factor(random: Random, element: str, style: int) -> int:
    """For matrices, where a few NaNs would hide every sum. Each style keeps to a range of
    exponents. Those from 4 on have zeros too, and 6 has a few edges."""
    f = FORMATS.get(element)
    if not f:
        return random.getrandbits(bits_of(element)) if style % 2 else any_value(random, element)
    roll, half = random.random(), f.bias // 2
    if style == 6 and roll < 0.02:
        return random.choice(edges(element))
    if style >= 4 and roll > (0.05 if style == 7 else 0.7):
        return random.getrandbits(1) << f.bits - 1
    tiny = (-f.bias, -f.bias + 2) if roll < 0.5 else (-half - 8, -half + 2)
    ranges = (0, 0), (-2, 2), (-6, 4), tiny, (-14, 6), (half - 3, half + 1), (-2, 2), tiny
    return _signed(random, f, random.randint(*ranges[style]))


def _pack(values: list[int], bits: int) -> bytes:
    if bits >= 8:
        return b"".join(value.to_bytes(bits // 8, "little") for value in values)
    each = 8 // bits
    groups = (values[at : at + each] for at in range(0, len(values), each))
    return bytes(sum(value << i * bits for i, value in enumerate(group)) for group in groups)


@cache
def operands(element: str, size: int, count: int, position: int, arity: int) -> bytes:
    """`count` operands of `size` bytes. In the first half, those of an instruction go through every
    combination of as many edges as fit."""
    random, bits = Random(f"{element} {position}"), bits_of(element)
    lanes, listed = 8 * size // bits, edges(element)
    kept = min(len(listed), int((count // 2) ** (1 / arity)))
    values = []
    for i in range(count):
        edge = [listed[i // kept**position % kept]] if i < kept**arity else []
        values += edge + [any_value(random, element) for _ in range(lanes - len(edge))]
    return _pack(values, bits)


@cache
def factors(element: str, size: int, seed: int) -> bytes:
    """`size` bytes, in a part for each style."""
    random, bits = Random(f"{element} {seed}"), bits_of(element)
    each = range(8 * size // bits // STYLES)
    return _pack([factor(random, element, style) for style in range(STYLES) for _ in each], bits)


@cache
def metadata(count: int, is_tf32: bool, is_ordered: bool) -> bytes:
    """Of a sparse matrix: each nibble has the places of the two elements that are kept."""
    pairs = [(a, b) for a in range(4) for b in range(4) if a < b or (a > b and not is_ordered)]
    random = Random(0)
    chosen = random.choices([(0, 1), (2, 3)] if is_tf32 else pairs, k=8 * count)
    return _pack([a | b << 2 for a, b in chosen], 4)
