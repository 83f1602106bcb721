"""Parses the operands of a `takes` clause."""

from __future__ import annotations

import re
from collections.abc import Collection

from .description import Operand
from .expression import Expression, parse_expression
from .lines import split_outside

ACCESS = ("out", "inout", "load", "store")
# Those that are bits of ptxi_attribute.
ATTRIBUTES = (
    *("wider", "bare", "sink", "pair", "paired", "pair_sink", "neg", "special", "symbol"),
    *("selected", "absolute", "unified", "wide", "padded", "layered", "mixed", "exact"),
    *("reg", "indexed"),
)
# The values of ptx_memory_kind, other than plain data.
MEMORY_KINDS = ("mbarrier", "tensor", "tensor_memory", "image", "fabric")
FLAGS = (*ACCESS, *ATTRIBUTES, *MEMORY_KINDS, "const")
LISTS = ("also", "undocumented", "except", "only", "select", "spaces")


def split_condition(text: str) -> tuple[str, Expression | None]:
    head, *rest = split_outside(text, " if ")
    return head, parse_expression(" if ".join(rest), True) if rest else None


def parse_values(text: str) -> list[tuple[int, int, int]]:
    spans = []
    for word in text.replace(",", " ").split():
        span, _, step = word.partition("/")
        low, _, high = span.partition("..")
        spans.append((int(low, 0), int(high or low, 0), int(step or "1", 0)))
    return spans


def parse_operands(text: str, types: Collection[str]) -> list[Operand]:
    return [_parse_operand(part, types) for part in split_outside(text, ",")]


def _parse_operand(text: str, types: Collection[str]) -> Operand:
    named = re.fullmatch(r"(\w+)(\??):\s*(.+)|(\[.*)", text)
    if not named:
        raise ValueError(f"an operand is written `name: shape`, not `{text}`")
    operand = Operand(named[1] or "tuple", text, optional=bool(named[2]))
    body, operand.condition = split_condition(named[3] or named[4])
    shape, *attributes = split_outside(body, " ")
    _parse_shape(operand, shape, types)
    for attribute in attributes:
        _parse_attribute(operand, attribute)
    return operand


def _parse_shape(operand: Operand, shape: str, types: Collection[str]) -> None:
    if shape in ("label", "list", "any"):
        operand.shape = shape
    elif address := re.fullmatch(r"addr\((.*)\)", shape):
        operand.shape = "address"
        operand.argument = parse_expression(address[1], False) if address[1].strip() else None
    elif shape.startswith("["):
        operand.shape = "tuple"
        operand.items = parse_operands(shape[1:-1], types)
    else:
        element, bracket, length = shape.partition("[")
        if bracket:
            operand.shape = "vector"
            operand.argument = parse_expression(length[:-1], False)
        choices = split_outside(element, "|")
        operand.types = [parse_expression("." + c if c in types else c, False) for c in choices]


def _parse_attribute(operand: Operand, attribute: str) -> None:
    name, _, inside = attribute.removesuffix(")").partition("(")
    if attribute in FLAGS:
        operand.flags.add(attribute)
    elif name == "values":
        operand.values += parse_values(inside)
    elif name == "bytes" and inside.isidentifier():
        operand.size_operand = inside
    elif name in ("bytes", "align", "masked"):
        operand.extent[name] = parse_expression(inside or "1", name == "masked")
    elif name in LISTS:
        words = [word.lstrip(".") for word in inside.replace(",", " ").split()]
        operand.lists.setdefault(name, []).extend(words)
    else:
        raise ValueError(f"`{attribute}` is not an attribute of an operand")
