"""Turns an evolved tree into a simplified formula, and measures that formula as it is printed."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.formulas import evaluation, postfix
from tsp_core.engine.formulas.operations import END, NAMES, NUMBER, OPERATIONS, VARIABLE
from tsp_core.engine.formulas.syntax import parse_expression
from tsp_core.engine.problem import VALUE
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.problem import SCALE, SHIFT, SIZE, FitProblem

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True)
class Formula:
    text: str  # valid here and, given the functions of numpy, in Python
    latex: str
    names: tuple[str, ...]
    size: int  # of the tree that evolved
    rmse: float  # over all rows
    held_out_rmse: float | None

    @property
    def steps(self) -> postfix.Postfix:
        return _steps_of(self.text)

    def predict(self, inputs: Any) -> Array:
        return _predict(self.text, self.names, np.array(inputs, float).reshape(-1, len(self.names)))

    @property
    def python(self) -> str:
        used = sorted({step.kind for step in self.steps} & OPERATIONS.keys() - {"neg", "square"})
        functions = [name for name in used if name.isalpha() and f"{name}(" in self.text]
        head = f"from numpy import {', '.join(functions)}\n\n\n" if functions else ""
        return f"{head}def predict({', '.join(self.names)}):\n    return {self.text}\n"


def _steps_of(text: str) -> postfix.Postfix:
    return postfix.Expander().expand_formula(text, parse_expression(text))


def _predict(text: str, names: tuple[str, ...], inputs: Array) -> Array:
    code, results = postfix.assemble([_steps_of(text)], names), np.empty((len(inputs), 1))
    evaluation.evaluate(
        code, evaluation.stack_depth(code), np.ascontiguousarray(inputs), results, 0
    )
    return results[:, 0]


def _root_mean_square(errors: Array) -> float:
    with np.errstate(all="ignore"):
        value = float(np.sqrt(np.mean(errors**2)))
    return value if math.isfinite(value) else math.inf


def recommended_row(problem: FitProblem, scores: Array) -> int:
    """Return the row that best trades size for error, by the Bayesian information criterion."""
    rows = len(problem.sample[1])
    errors = np.maximum(scores[:, VALUE], max(problem.exact_error, 1e-150))
    return int(np.argmin(2 * rows * np.log(errors) + scores[:, SIZE] * math.log(rows + 1)))


def formula_of(problem: FitProblem, tree: Array, scores: Array) -> Formula:
    """Return the shortest of several ways to write the tree that fit about as well as it does."""
    import sympy

    def errors_of(expression: Any) -> Array:
        try:
            return _predict(_text(expression), problem.names, problem.inputs) - problem.target
        except (ValueError, KeyError):  # such as an imaginary part that cancels
            return np.full(len(problem.target), np.inf)

    with sympy.evaluate(False):
        chosen = _expression(problem, tree, scores)
    allowed = _root_mean_square(errors_of(chosen)) * 1.001 + problem.exact_error
    tidy = _expression(problem, tree, scores)
    forms = [tidy, sympy.expand_mul(tidy, deep=False)]
    forms += [sympy.expand(tidy, power_exp=False, log=False)] if tidy.is_polynomial() else []
    # A constant added in an exponent is really a factor, often a huge one beside a tiny one.
    forms += [_with_plain_exponents(forms[1])] if tidy.has(sympy.exp) else []

    def fits(expression: Any) -> bool:
        return _root_mean_square(errors_of(expression)) <= allowed

    for form in filter(fits, forms):
        chosen = min(_rounded(form, fits), chosen, key=lambda each: len(_text(each)))
    errors = errors_of(chosen)
    held_out = _root_mean_square(errors[problem.held_out]) if problem.held_out.any() else None
    return Formula(
        _text(chosen),
        _latex(chosen),
        problem.names,
        int(scores[SIZE]),
        _root_mean_square(errors),
        held_out,
    )


def _text(expression: Any) -> str:
    import sympy

    return sympy.sstr(expression, full_prec=False).replace("Abs(", "abs(")


def _expression(problem: FitProblem, tree: Array, scores: Array) -> Any:
    import sympy

    if scores[SCALE] == 0:
        return sympy.Float(float(scores[SHIFT]), 17)
    special = _ARITHMETIC | {"square": lambda a: a**2, "abs": sympy.Abs}
    stack: list[Any] = []
    for kind, number in tree.reshape(-1, 2).tolist():
        if kind == END:
            break
        if kind == NUMBER:
            stack.append(sympy.Float(number, 17))
        elif kind == VARIABLE:
            stack.append(sympy.Symbol(problem.names[int(number)]))
        else:
            name = NAMES[int(kind)]
            arguments = stack[-OPERATIONS[name].arity :]
            stack[-len(arguments) :] = [(special.get(name) or getattr(sympy, name))(*arguments)]
    return sympy.Float(float(scores[SCALE]), 17) * stack[0] + sympy.Float(float(scores[SHIFT]), 17)


def _with_plain_exponents(expression: Any) -> Any:
    import sympy

    def split(power: Any) -> Any:
        constant, rest = sympy.expand_mul(power.exp).as_coeff_Add()
        return sympy.exp(sympy.Float(constant, 17)) * sympy.exp(rest)

    return sympy.expand_mul(expression.replace(lambda each: isinstance(each, sympy.exp), split))


def _rounded(expression: Any, fits: Callable[[Any], bool]) -> Any:
    """Drop each constant that the fit does not need, and round the others as far as it allows."""
    import sympy

    def short(number: Any, digits: int) -> Any:
        value = float(f"{float(number):.{digits}g}") if digits else 0.0
        if value.is_integer() and abs(value) < 1e9:
            return sympy.Integer(int(value))
        return sympy.Float(repr(value), max(digits, 15))

    expression = expression.xreplace({sympy.E: sympy.Float(math.e)})
    constants = sorted(expression.atoms(sympy.Float), key=abs)

    def written(digits: dict[Any, int]) -> Any:
        return expression.xreplace({each: short(each, digits[each]) for each in constants})

    # Errors of constants may cancel, so all are first rounded alike, and then one by one.
    alike = (dict.fromkeys(constants, count) for count in (3, 5, 8, 12))
    digits = next((each for each in alike if fits(written(each))), dict.fromkeys(constants, 17))
    for constant in constants:
        fewer = (
            digits | {constant: count} for count in (0, 3, 4, 5, 6, 8) if count < digits[constant]
        )
        digits = next((each for each in fewer if fits(written(each))), digits)
    return written(digits)


def _latex(expression: Any) -> str:
    """Return LaTeX in which names of several letters are upright and multiplied with a dot."""
    import sympy

    names = {symbol: symbol.name for symbol in expression.free_symbols}
    usual = {symbol: sympy.latex(symbol) for symbol in names}
    spelt_out = {
        symbol: r"\mathrm{" + name.replace("_", r"\_") + "}"
        for symbol, name in names.items()
        if not re.fullmatch(r"\\?[A-Za-z](?:_\{\d+\})?|\\[A-Za-z]+", usual[symbol])
        or ("_" in name and list(usual.values()).count(usual[symbol]) > 1)
    }
    return sympy.latex(expression, symbol_names=spelt_out, mul_symbol="dot" if spelt_out else None)
