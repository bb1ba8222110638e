"""Parses a formula as people type it. Nothing here ever reaches `eval`."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tsp_core.engine.formulas.operations import OPERATIONS
from tsp_core.errors import InputError, quoted

MAX_FORMULA_LENGTH = 20_000
MAX_DEPTH = 100
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
SERIES = {"sum": "+", "prod": "*"}
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "%": "mod"}
_SPELLINGS |= {
    "≤": "<=",
    "=<": "<=",
    "≥": ">=",
    "=>": ">=",
    "==": "=",
    "≠": "!=",
    "≦": "<=",
    "≧": ">=",
}
# An East Asian keyboard types these in the place of ASCII. Each keeps its position in the text.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "。、【】", ".,[]"
)
_COMPARISONS = ("<=", ">=", "=", "!=", "<", ">")
_WORDS = ("for", "if", "else", "and", "or")
_FUNCTION_SPELLINGS = {"ln": "log", "pow": "^", "power": "^", "product": "prod", "fabs": "abs"}
_FUNCTION_SPELLINGS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2")}
AMBIGUOUS_REACH = 'this may or may not belong to the power or root before it. Add "*" or brackets.'
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<raised>⁻?[{_RAISED[:10]}]+)"
    rf"|(?:(?:np|numpy|math)\.)?(?P<name>π|[^\W\d{_RAISED}][^\W{_RAISED}π]*)"
    r"|(?P<symbol>\*\*|[<>=!]=|=[<>]|\.\.|\S)"
)
_LIST = re.compile(r"\s*(\w+)\s*=\s*\[([^\[\]]*)\]\s*;?")  # as in "w = [12, 7, 11]"
_FUNCTIONS = "|".join(filter(str.isalnum, [*OPERATIONS, *_FUNCTION_SPELLINGS]))
# This finds a name such as "f(x, y) =". In "log(y) =", the left side would be part of the formula.
_HEAD = re.compile(rf"\s*(?!(?i:{_FUNCTIONS})\s*\()\b(\w+)\s*(?:\([\w\s,]*\))?\s*=(?!=)")


class FormulaError(InputError):
    def __init__(self, cause: str, position: int, text: str = "") -> None:
        super().__init__(cause, position, text)
        self.cause, self.position, self.text = cause, position, text

    def __str__(self) -> str:
        return f"In {quoted(self.text, 60)}, at character {self.position + 1}: {self.cause}"


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    kind: str  # "number", "name", "item" as in x[i], one of SERIES, or one of OPERATIONS
    position: int
    children: tuple["Node", ...] = ()  # of a series: its term, and perhaps its first and last index
    name: str = ""  # of a series: its counter, if the user named one
    number: float = 0.0


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def _lists(text: str) -> Iterator[re.Match[str]]:
    narrow, at = text[: MAX_FORMULA_LENGTH + 1].translate(_NARROW), 0
    while found := _LIST.match(narrow, at):
        yield found
        at = found.end()


def _after_lists(text: str) -> int:
    return max((each.end() for each in _lists(text)), default=0)


def is_only_lists(text: str) -> bool:
    return bool(text.strip()) and not text[_after_lists(text) :].strip()


def lists_in(text: str) -> dict[str, list[Node]]:
    """Return the items of each list that is defined at the beginning of a text."""
    lists = {}
    for found in _lists(text):
        parser = _Parser(text, found.start(2), found.end(2))
        lists[found[1]] = items = [parser.expression()]
        while parser.accept(",") and parser.next.kind != "end":
            items.append(parser.expression())
        parser.finish()
    return lists


def parse_expression(text: str) -> Node:
    head = _HEAD.match(text.translate(_NARROW), begin := _after_lists(text))
    parser = _Parser(text, head.end() if head else begin)
    tree = parser.expression()
    parser.finish()
    return tree


def name_given_to(text: str) -> str:
    return head[1] if (head := _HEAD.match(text.translate(_NARROW), _after_lists(text))) else ""


def has_relation(text: str) -> bool:
    if is_only_lists(text):
        return True
    parser = _Parser(text, _after_lists(text))
    parser.expression()
    return parser.next.kind != "end"


def parse_constraint(text: str) -> list[tuple[Node, str]]:
    """Return trees, each with its relation to zero: "<=", "<" or "=". "0 < x < 1" gives two."""
    if is_only_lists(text):
        return []
    parser, conditions = _Parser(text, _after_lists(text)), []
    left = parser.expression()
    while parser.next.text in ("<=", ">=", "=", "<", ">"):
        relation, right = parser.take(), parser.expression()
        sides = (right, left) if ">" in relation.text else (left, right)
        conditions.append((Node("-", relation.position, sides), relation.text.replace(">", "<")))
        left = right
    parser.finish()
    if not conditions:
        raise FormulaError("a constraint needs <=, >= or =, as in x + y <= 1.", len(text), text)
    return conditions


def _negated(test: Node) -> Node:
    return Node("=", test.position, (test, Node("number", test.position)))


def _choice(condition: Node, then: Node, otherwise: Node, at: int) -> Node:
    branches = (
        Node("only if", at, (condition, then)),
        Node("only if", at, (_negated(condition), otherwise)),
    )
    return Node("+", at, branches)


class _Parser:
    def __init__(self, text: str, begin: int = 0, end: int = MAX_FORMULA_LENGTH) -> None:
        self._text, self._depth, self._inside_bars = text, 0, False
        self._open_end = -1  # the number of tokens left after an exponent or root such as e^-2
        if len(text) > MAX_FORMULA_LENGTH:
            raise FormulaError(
                f"the limit is {MAX_FORMULA_LENGTH:,} characters.", MAX_FORMULA_LENGTH, text
            )
        self._tokens = [_Token("end", "", len(text))]
        for match in reversed(list(_TOKEN.finditer(text.translate(_NARROW), begin, end))):
            kind = str(match.lastgroup)
            self._tokens.append(
                _Token(kind, _SPELLINGS.get(match[kind], match[kind]), match.start())
            )

    @property
    def next(self) -> _Token:
        return self._tokens[-1]

    def take(self) -> _Token:
        return self._tokens.pop() if len(self._tokens) > 1 else self.next

    def accept(self, *texts: str) -> bool:
        return self.next.text in texts and bool(self.take())

    def _error(self, cause: str, position: int | None = None) -> FormulaError:
        return FormulaError(cause, self.next.position if position is None else position, self._text)

    def _expect(self, text: str) -> None:
        if not self.accept(text):
            raise self._error(f'"{text}" is missing here.')

    def finish(self) -> None:
        if self.next.kind != "end":
            hints = {",": " Write decimals with a point.", "<": " Is this a constraint?"}
            hint = hints.get(self.next.text[0].replace(">", "<"), "")
            raise self._error(f"{quoted(self.next.text)} makes no sense here.{hint}")

    def expression(self) -> Node:
        return self._with_alternative(self._sum(self._term()), self.expression)

    def _with_alternative(self, tree: Node, otherwise: Callable[[], Node]) -> Node:
        """Go on with Python's "a if condition else b"."""
        at = self.next.position
        if not self.accept("if"):
            return tree
        self._deepen()
        condition = self._condition(self._sum(self._term()))
        self._expect("else")
        tree = _choice(condition, tree, otherwise(), at)
        self._depth -= 1
        return tree

    def _inner(self) -> Node:
        """Parse what stands in brackets, where a comparison is a number."""
        return self._with_alternative(self._condition(self._sum(self._term())), self._inner)

    # The next three get their first operand, so that nested brackets need few frames of the stack.

    def _condition(self, first: Node) -> Node:
        options = [self._comparison(first)]
        while (word := self.next).text in ("and", "or"):
            self.take()
            self._deepen()
            other = self._comparison(self._sum(self._term()))
            self._depth -= 1
            options += (
                [Node("only if", word.position, (options.pop(), other))]
                if word.text == "and"
                else [other]
            )
        if len(options) == 1:
            return options[0]
        nothing = functools.reduce(
            lambda a, b: Node("*", a.position, (a, b)), map(_negated, options)
        )
        return _negated(nothing)

    def _comparison(self, left: Node) -> Node:
        tree, is_first = left, True
        while self.next.text in _COMPARISONS:
            self._deepen()
            sign, right = self.take(), self._sum(self._term())
            self._depth -= 1
            sides = (right, left) if sign.text in (">", "<=") else (left, right)
            test = Node("=" if sign.text in ("=", "!=") else "<", sign.position, sides)
            test = _negated(test) if len(sign.text) == 2 else test
            tree = test if is_first else Node("*", sign.position, (tree, test))
            left, is_first = right, False
        return tree

    def _sum(self, tree: Node) -> Node:
        while self.next.text in ("+", "-"):
            sign = self.take()
            tree = Node(sign.text, sign.position, (tree, self._term()))
        return tree

    def _term(self) -> Node:
        tree, last = self._signed(), ""
        while True:
            token = self.next
            if self.accept("*", "/", "mod"):
                last = token.text
            elif (token.kind == "name" and token.text not in _WORDS) or token.text in ("(", "√"):
                if last == "/":
                    raise self._error('this may be above or below the "/". Add "*" or brackets.')
                if self._open_end == len(self._tokens):
                    raise self._error(AMBIGUOUS_REACH)
                last = "*"
            elif token.text == "|" and not self._inside_bars:
                last = "*"
            else:
                return tree
            tree = Node(last, token.position, (tree, self._signed()))

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(f"the limit is {MAX_DEPTH} levels of nesting.")

    def _signed(self) -> Node:
        self._deepen()
        token = self.next
        if self.accept("-", "+", "√"):
            first, tree = self.next, self._signed()
            if token.text == "√" and first.kind == "number":
                self._open_end = len(self._tokens)
            if token.text != "+":
                tree = Node("neg" if token.text == "-" else "sqrt", token.position, (tree,))
        else:
            tree = self._power()
        self._depth -= 1
        return tree

    def _power(self) -> Node:
        base, token = self._atom(), self.next
        if token.kind == "raised":
            digits = self.take().text.translate(str.maketrans(_RAISED, "0123456789-"))
            return Node(
                "^", token.position, (base, Node("number", token.position, number=float(digits)))
            )
        if not self.accept("^"):
            return base
        first, exponent = self.next, self._signed()
        # Everyone reads x^2y as x² times y, but many mean e^-2x and 10^3x as one power.
        is_constant = base.kind == "number" or (base.kind, base.name) == ("name", "e")
        has_number = (exponent.children[0] if exponent.kind == "neg" else exponent).kind == "number"
        is_call = self.next.text in OPERATIONS and not has_number
        if (first.text == "-" and not is_call) or (is_constant and first.kind == "number"):
            self._open_end = len(self._tokens)
        return Node("^", token.position, (base, exponent))

    def _atom(self) -> Node:
        token = self.take()
        if token.kind == "number":
            return Node("number", token.position, number=float(token.text))
        if token.kind == "name":
            return self._named(token)
        if token.text == "(":
            return self._enclosed(")")
        if token.text == "|":
            return Node("abs", token.position, (self._enclosed("|"),))
        found = "the formula ends" if token.kind == "end" else f"there is {quoted(token.text)}"
        raise self._error(f"{found} where a number or a variable is needed.", token.position)

    def _enclosed(self, closer: str) -> Node:
        outer, self._inside_bars = self._inside_bars, closer == "|"
        tree = self._inner()
        self._inside_bars = outer
        self._expect(closer)
        return tree

    def _named(self, token: _Token) -> Node:
        function = _FUNCTION_SPELLINGS.get(token.text.lower(), token.text.lower())
        is_function = function in OPERATIONS or function in SERIES or function == "if"
        if is_function and self.accept("("):
            return (
                self._series(function, token) if function in SERIES else self._call(function, token)
            )
        if function == token.text and is_function:
            raise self._error(f"{function} needs brackets, as in {function}(x).", token.position)
        if self.accept("["):
            return Node("item", token.position, (self._enclosed("]"),), token.text)
        touches_bracket = self.next.text == "(" and self.next.position == token.position + len(
            token.text
        )
        if touches_bracket and len(token.text.rstrip("0123456789")) > 1 and token.text != "pi":
            raise self._error(f"there is no function {quoted(token.text)}.", token.position)
        return Node("name", token.position, name=token.text)

    def _call(self, function: str, token: _Token) -> Node:
        arguments = [self._inner()]
        while self.accept(","):
            arguments.append(self._inner())
        self._expect(")")
        if function == "if":
            if len(arguments) != 3:
                raise self._error("if takes three values, as in if(x > 0, x, 0).", token.position)
            return _choice(arguments[0], arguments[1], arguments[2], token.position)
        while function in ("min", "max") and len(arguments) > 2:
            arguments[-2:] = [Node(function, token.position, tuple(arguments[-2:]))]
        if len(arguments) != (wanted := OPERATIONS[function].arity):
            raise self._error(
                f"{token.text} takes {('one value', 'two values')[wanted - 1]}.", token.position
            )
        return Node(function, token.position, tuple(arguments))

    def _series(self, kind: str, token: _Token) -> Node:
        """Parse sum(term), sum(term, i=1..9), sum(term, i, 1, 9) or sum(term for i in 1..9)."""
        children, counter = [self._inner()], ""
        if self.accept(",", "for"):
            if self.next.kind != "name":
                raise self._error(f"a counter is needed here, as in {kind}(x[i], i=1..10).")
            counter = self.take().text
            self.accept("=", "in", ",")
            if self.accept("range"):
                children += self._python_range()
            else:
                children.append(self.expression())
                if not self.accept(",", ":"):
                    self._expect("..")
                children.append(self.expression())
        self._expect(")")
        return Node(kind, token.position, tuple(children), counter)

    def _python_range(self) -> list[Node]:
        at = self.next.position
        self._expect("(")
        limits = [Node("number", at), self.expression()]
        if self.accept(","):
            limits = [limits[1], self.expression()]
        self._expect(")")
        return [limits[0], Node("-", at, (limits[1], Node("number", at, number=1.0)))]
