"""The description's expressions: parsing them, and their value in Python and in C."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

MODIFIER_FUNCTIONS = ("bits", "double", "count", "m", "n", "k")
OPERAND_FACTS = (
    *("is_reg", "is_const", "is_symbol", "is_sink", "is_pair", "is_negated", "is_selected"),
    *("value", "width"),
)
OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min": min,
    "max": max,
}


@dataclass(frozen=True)
class Node:
    """`op` is an operator, a function, or one of: number, modifier, slot, written, in, if."""

    op: str
    arguments: tuple[Node, ...] = ()
    words: tuple[str, ...] = ()  # Modifiers, or the name of a slot or an operand.
    number: int = 0

    def walk(self) -> Iterator[Node]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def words_of(self, *ops: str) -> list[str]:
        return [word for node in self.walk() if node.op in ops for word in node.words]


@dataclass(frozen=True)
class Expression:
    text: str
    root: Node

    @property
    def looks_at_operands(self) -> bool:
        return any(node.op in OPERAND_FACTS for node in self.root.walk())


def parse_expression(text: str, condition: bool) -> Expression:
    """Raises ValueError. In a condition, a bare modifier asks whether it is written."""
    python = re.sub(
        r"\{([^}]*)\}|\.([\w:]+)",
        lambda m: repr(m[2]) if m[2] else repr([word.lstrip(".") for word in m[1].split()]),
        text,
    )
    try:
        tree = ast.parse(python.strip(), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot parse the expression `{text}`") from error
    return Expression(text.strip(), _convert(tree, condition))


def _words(tree: ast.expr) -> tuple[str, ...]:
    if not isinstance(tree, ast.List):
        raise ValueError(f"expected a set in braces, not `{ast.unparse(tree)}`")
    return tuple(ast.literal_eval(tree))


def _comparison(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Node:
    if isinstance(op, ast.In | ast.NotIn):
        member = Node("in", (_convert(left, False),), _words(right))
        return member if isinstance(op, ast.In) else Node("not", (member,))
    return Node(OPERATORS[type(op)], (_convert(left, False), _convert(right, False)))


def _call(name: str, arguments: list[ast.expr]) -> Node:
    if name in (*OPERAND_FACTS, "has") and len(arguments) == 1:
        return Node(name, words=(ast.unparse(arguments[0]),))
    if len(arguments) != (2 if name in ("min", "max") else 1 if name in MODIFIER_FUNCTIONS else -1):
        raise ValueError(f"there is no function {name} of {len(arguments)} arguments")
    return Node(name, tuple(_convert(argument, False) for argument in arguments))


def _convert(tree: ast.expr, condition: bool) -> Node:
    match tree:
        case ast.Constant(value=str(word)):
            return Node("written" if condition else "modifier", words=(word,))
        case ast.Constant(value=int(number)):
            return Node("number", number=int(number))
        case ast.List():
            return Node("written", words=_words(tree))
        case ast.Name(id=name):
            return Node("slot", words=(name,))
        case ast.BoolOp(op=op, values=values):
            name = "and" if isinstance(op, ast.And) else "or"
            return Node(name, tuple(_convert(value, True) for value in values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Node("not", (_convert(operand, True),))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Node("-", (Node("number"), _convert(operand, False)))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return Node(OPERATORS[type(op)], (_convert(left, False), _convert(right, False)))
        case ast.Compare(left=left, ops=ops, comparators=rest):
            parts = tuple(map(_comparison, [left, *rest], ops, rest))
            return parts[0] if len(parts) == 1 else Node("and", parts)
        case ast.IfExp(test=test, body=body, orelse=other):
            branches = _convert(body, condition), _convert(other, condition)
            return Node("if", (_convert(test, True), *branches))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _call(name, arguments)
    raise ValueError(f"`{ast.unparse(tree)}` is not part of the notation")


def count_of(modifier: str | None) -> int:
    numbers = re.findall(r"\d+", modifier or "")
    return int(numbers[-1]) if numbers else 1


def shape_part(modifier: str | None, part: str) -> int:
    shape = re.fullmatch(r"m(?P<m>\d+)n(?P<n>\d+)(?:k(?P<k>\d+))?", modifier or "")
    return int(shape[part] or 0) if shape else 0


def doubled(modifier: str | None) -> str | None:
    sized = re.fullmatch(r"([busf])(\d+)", modifier or "")
    return f"{sized[1]}{2 * int(sized[2])}" if sized else None


@dataclass
class Binding:
    """One instruction, as expressions see it."""

    type_bits: Mapping[str, int]
    written: Sequence[str]
    slots: Mapping[str, str | None]
    present: set[str] = field(default_factory=set)  # The names of its operands.
    facts: Mapping[tuple[str, str], int] = field(default_factory=dict)  # By (fact, operand).

    def evaluate(self, expression: Expression | None) -> Any:
        """A number, a truth value, a modifier or None. No expression at all is true."""
        return self._value(expression.root) if expression else True

    def _value(self, node: Node) -> Any:
        match node.op:
            case "number":
                return node.number
            case "modifier":
                return node.words[0]
            case "slot":
                return self.slots.get(node.words[0])
            case "written":
                return any(word in self.written for word in node.words)
            case "has":
                return node.words[0] in self.present
            case "and" | "or":
                return (all if node.op == "and" else any)(map(self._value, node.arguments))
            case "if":
                return self._value(node.arguments[1 if self._value(node.arguments[0]) else 2])
            case fact if fact in OPERAND_FACTS:
                return self.facts.get((fact, node.words[0]), 0)
        return self._apply(node, *map(self._value, node.arguments))

    def _apply(self, node: Node, first: Any, *rest: Any) -> Any:
        match node.op:
            case "not":
                return not first
            case "in":
                return first in node.words
            case "bits":
                return self.type_bits.get(first, 0)
            case "double":
                return doubled(first)
            case "count":
                return count_of(first)
            case "m" | "n" | "k":
                return shape_part(first, node.op)
        return ARITHMETIC[node.op](first, *rest)


@dataclass
class Translator:
    """Writes expressions as C, for src/isa/evaluate.c, in the terms of one form."""

    modifier_ids: Mapping[str, int]
    slots: Mapping[str, int]
    operands: Mapping[str, int]

    def c(self, node: Node) -> str:
        parts = [self.c(argument) for argument in node.arguments]
        name = node.words[0] if node.words else ""
        match node.op:
            case "number":
                return str(node.number)
            case "modifier":
                return str(self.modifier_ids[name])
            case "slot":
                return f"b->slots[{self.slots[name]}]" if name in self.slots else "0"
            case "written":
                return self._any(node, "written(b, {})")
            case "in":
                return self._any(node, parts[0] + " == {}")
            case "has":
                return f"present(b, {self.operands[name]})" if name in self.operands else "0"
            case fact if fact in OPERAND_FACTS:
                known = name in self.operands
                return f"fact(b, PTXI_FACT_{fact.upper()}, {self.operands[name]})" if known else "0"
            case "and" | "or":
                operation = " && " if node.op == "and" else " || "
                return "(" + operation.join(f"is_true({part})" for part in parts) + ")"
            case "not":
                return f"(!{parts[0]})"
            case "if":
                return "({} ? {} : {})".format(*parts)
            case "==" | "!=" | "<" | "<=" | ">" | ">=":
                return f"(order_of({parts[0]}, {parts[1]}) {node.op} 0)"
        helper = {"+": "sum", "-": "difference", "*": "product", "//": "quotient", "%": "modulus"}
        return f"{helper.get(node.op, node.op)}_of({', '.join(parts)})"

    def _any(self, node: Node, test: str) -> str:
        tests = [test.format(self.modifier_ids[word]) for word in node.words]
        return "(" + (" || ".join(tests) or "0") + ")"
