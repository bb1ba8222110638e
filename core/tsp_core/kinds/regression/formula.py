"""Turns an evolved tree into a simplified formula, and measures that formula as it is printed."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tsp_core.engine.formulas import evaluation, postfix
from tsp_core.engine.formulas.operations import END, NAMES, NUMBER, OPERATIONS, VARIABLE
from tsp_core.engine.formulas.syntax import parse_expression
from tsp_core.engine.problem import VALUE
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.constants import standard_errors
from tsp_core.kinds.regression.problem import FitProblem
from tsp_core.kinds.regression.scaling import IS_LOGARITHM, SCALE, SHIFT, SIZE

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"^": operator.pow}


@dataclass(frozen=True)
class Formula:
    text: str  # valid here and, given the functions of numpy, in Python
    latex: str
    names: tuple[str, ...]
    size: int  # of the tree that evolved
    rmse: float  # over all rows
    held_out_rmse: float | None
    relative_error: float | None = None  # the root mean square, if that was minimised
    constants: dict[str, float] = field(default_factory=dict)  # of a typed model
    standard_errors: dict[str, float] = field(default_factory=dict)

    @property
    def steps(self) -> postfix.Postfix:
        return _steps_of(self.text)

    def predict(self, inputs: Any) -> Array:
        return _predict(self.text, self.names, np.array(inputs, float).reshape(-1, len(self.names)))

    @property
    def python(self) -> str:
        used = sorted({step.kind for step in self.steps} & OPERATIONS.keys() - {"neg", "square"})
        functions = [name for name in used if name.isalpha() and f"{name}(" in self.text]
        functions = [
            {"min": "minimum as min", "max": "maximum as max"}.get(name, name) for name in functions
        ]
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
    if problem.model:
        return 0
    rows = len(problem.sample[1])
    errors = np.maximum(scores[:, VALUE], max(problem.exact_error, 1e-150))
    return int(np.argmin(2 * rows * np.log(errors) + scores[:, SIZE] * math.log(rows + 1)))


def formula_of(problem: FitProblem, tree: Array, scores: Array) -> Formula:
    """Return the shortest of several ways to write the tree that fit about as well as it does."""
    import sympy

    if problem.model:
        return _fitted_model(problem, tree)

    def errors_of(expression: Any) -> Array:
        try:
            return problem.misses(_predict(_text(expression), problem.names, problem.inputs))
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
    return _measured(problem, _text(chosen), _latex(chosen), int(scores[SIZE]), errors_of(chosen))


def _measured(problem: FitProblem, text: str, latex: str, size: int, misses: Array) -> Formula:
    errors = misses * np.abs(problem.target) if problem.is_relative else misses
    held_out = _root_mean_square(errors[problem.held_out]) if problem.held_out.any() else None
    relative = _root_mean_square(misses) if problem.is_relative else None
    return Formula(text, latex, problem.names, size, _root_mean_square(errors), held_out, relative)


def _fitted_model(problem: FitProblem, values: Array) -> Formula:
    """Write the model with its constants, to as few digits as keep its error."""
    import sympy

    law = problem.law
    allowed = (
        _root_mean_square(problem.misses(law.predict(values, problem.inputs.T))) * 1.0001
        + problem.exact_error
    )
    for digits in (5, 7, 9, 12, 17):
        rounded = [float(f"{each:.{digits}g}") for each in values]
        misses = problem.misses(law.predict(rounded, problem.inputs.T))
        if _root_mean_square(misses) <= allowed:
            break
    text = postfix.written(law.steps, dict(zip(law.constants, rounded, strict=True)))
    try:
        known = {name: sympy.Symbol(name) for name in problem.names}
        numbers = dict(zip(law.constants, map(sympy.Float, map(repr, rounded)), strict=True))
        latex = _latex(_symbolic(law.steps, known | numbers))
    except (AttributeError, TypeError):  # sympy has no such operation
        latex = rf"\verb`{text}`"
    return replace(
        _measured(problem, text, latex, len(law.steps), misses),
        constants=dict(zip(law.constants, values.tolist(), strict=True)),
        standard_errors=dict(
            zip(law.constants, standard_errors(problem, values).tolist(), strict=True)
        ),
    )


def _symbolic(steps: postfix.Postfix, names: dict[str, Any]) -> Any:
    import sympy

    special = _ARITHMETIC | {"square": lambda a: a**2, "abs": sympy.Abs, "neg": operator.neg}
    stack: list[Any] = []
    for step in steps:
        if step.kind in OPERATIONS:
            arguments = stack[-OPERATIONS[step.kind].arity :]
            stack[-len(arguments) :] = [
                (special.get(step.kind) or getattr(sympy, step.kind))(*arguments)
            ]
        else:
            stack.append(names[step.name] if step.kind == "name" else sympy.Float(step.number, 17))
    return stack[0]


def _text(expression: Any) -> str:
    import sympy

    return sympy.sstr(expression, full_prec=False).replace("Abs(", "abs(")


def _expression(problem: FitProblem, tree: Array, scores: Array) -> Any:
    import sympy

    is_logarithm = problem.is_relative and scores[IS_LOGARITHM]
    shift, scale = (sympy.Float(float(scores[column]), 17) for column in (SHIFT, SCALE))
    if scores[SCALE] == 0:
        return sympy.exp(shift) if is_logarithm else shift
    steps = [
        postfix.Step("number", number)
        if kind == NUMBER
        else postfix.Step("name", name=problem.names[int(number)])
        if kind == VARIABLE
        else postfix.Step(NAMES[int(kind)])
        for kind, number in tree.reshape(-1, 2).tolist()
        if kind != END
    ]
    shape = _symbolic(steps, {name: sympy.Symbol(name) for name in problem.names})
    if is_logarithm and isinstance(shape, sympy.log):
        return sympy.exp(shift, evaluate=True) * shape.args[0] ** scale
    return (
        sympy.exp(shift, evaluate=True) * sympy.exp(scale * shape)
        if is_logarithm
        else scale * shape + shift
    )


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
