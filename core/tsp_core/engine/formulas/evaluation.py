"""Runs postfix code on a block of points at a time, one vectorised loop per operation.

The `table` has one column per point. Its first rows hold the variables and the rest are the stack.
"""

import numpy as np

from tsp_core.engine.formulas.elementary import exponentials, logarithms, sines
from tsp_core.engine.formulas.operations import (
    ABS,
    ACOS,
    ADD,
    ARITY,
    ASIN,
    ATAN,
    ATAN2,
    CBRT,
    CEIL,
    COS,
    COSH,
    DIFFERENCE,
    DIVIDE,
    END,
    EQUAL,
    EXP,
    FLOOR,
    LESS,
    LOG,
    LOG2,
    LOG10,
    MIN,
    MOD,
    MULTIPLY,
    NEGATE,
    NUMBER,
    ONLY_IF,
    POWER,
    ROUND,
    ROUNDING,
    SIN,
    SINH,
    SQRT,
    SQUARE,
    STORE,
    SUBTRACT,
    TAN,
    TANH,
    VARIABLE,
)
from tsp_core.jit.decorators import Array, helper, kernel, signed

BLOCK = 256


def stack_depth(code: Array) -> int:
    kinds = code[:, 0].astype(int)
    return int(np.cumsum(1 - ARITY[kinds] - (kinds == STORE)).max(initial=1))


def evaluate(code: Array, depth: int, points: Array, results: Array, first_column: int) -> None:
    """Put the outputs of assembled code, for each row of `points`, into that row of `results`."""
    table = np.empty((points.shape[1] + 2 * depth, min(BLOCK, len(points))))
    _evaluate(code, points, table, np.empty(depth, np.int64), results, first_column)


@kernel
def _evaluate(
    code: Array, points: Array, table: Array, stack: Array, results: Array, first_column: int
) -> None:
    for first in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - first)
        for point in range(count):
            for variable in range(points.shape[1]):
                table[variable, point] = points[first + point, variable]
        step = 0
        while step < len(code):
            step += run_formula(code[step:], table, points.shape[1], count, stack)
            column = first_column + signed(code[step, 1])
            for point in range(count):
                results[first + point, column] = table[stack[0], point]
            step += 1


@helper
def run_formula(code: Array, table: Array, variables: int, count: int, stack: Array) -> int:
    """Run up to the first END or STORE, and return its index. The result is in row `stack[0]`."""
    height = 0
    for step in range(len(code)):
        kind = signed(code[step, 0])
        if kind == END or kind == STORE:  # noqa: SIM109
            return step
        height -= ARITY[kind]
        row = variables + 2 * height
        if kind == VARIABLE:
            row = signed(code[step, 1])
        elif kind == NUMBER:
            fill(table[row, :count], code[step, 1])
        else:
            # Each stack level has two rows, because a loop is vectorised only if its input and
            # output do not overlap.
            row += stack[height] == row
            a, results = table[stack[height], :count], table[row, :count]
            if ARITY[kind] == 2:
                apply_binary(kind, a, table[stack[height + 1], :count], results)
            else:
                apply_unary(kind, a, results)
        stack[height] = row
        height += 1
    return len(code)


@helper
def fill(results: Array, value: float) -> None:
    for i in range(len(results)):
        results[i] = value


@helper
def apply_binary(kind: int, a: Array, b: Array, results: Array) -> None:
    if kind == ADD:
        for i in range(len(results)):
            results[i] = a[i] + b[i]
    elif kind == SUBTRACT:
        for i in range(len(results)):
            results[i] = a[i] - b[i]
    elif kind == MULTIPLY:
        for i in range(len(results)):
            results[i] = a[i] * b[i]
    elif kind == DIVIDE:
        for i in range(len(results)):
            results[i] = a[i] / b[i]
    else:
        for i in range(len(results)):
            results[i] = _rare_binary(kind, a[i], b[i])


@helper
def apply_unary(kind: int, a: Array, results: Array) -> None:
    if kind == SQUARE:
        for i in range(len(results)):
            results[i] = a[i] * a[i]
    elif kind == SQRT:
        for i in range(len(results)):
            results[i] = np.sqrt(a[i])
    elif kind == NEGATE or kind == ABS:  # noqa: SIM109
        for i in range(len(results)):
            results[i] = abs(a[i]) if kind == ABS else -a[i]
    elif kind == SIN or kind == COS:  # noqa: SIM109
        sines(a, signed(kind == COS), results)
    elif kind == EXP:
        exponentials(a, results)
    elif kind == LOG:
        logarithms(a, results)
    else:
        for i in range(len(results)):
            results[i] = _rare_unary(kind, a[i])


@helper
def _rare_binary(kind: int, a: float, b: float) -> float:
    if kind == POWER:
        return a * a * a if b == 3.0 else np.power(a, b)
    if kind == DIFFERENCE:
        return 0.0 if abs(a - b) < ROUNDING * abs(b) else a - b
    if kind == ONLY_IF:
        return a if a != a else b if a != 0.0 else 0.0
    if kind == LESS or kind == EQUAL:  # noqa: SIM109
        return np.nan if a != a or b != b else 1.0 if (a < b if kind == LESS else a == b) else 0.0
    if kind == MOD:
        return np.mod(a, b)
    if kind == ATAN2:
        return np.arctan2(a, b)
    return np.minimum(a, b) if kind == MIN else np.maximum(a, b)


@helper
def _rare_unary(kind: int, a: float) -> float:
    if kind == ROUND:
        return np.rint(a)
    if kind == TAN:
        return np.tan(a)
    if kind == ASIN:
        return np.arcsin(a)
    if kind == ACOS:
        return np.arccos(a)
    if kind == ATAN:
        return np.arctan(a)
    if kind == SINH:
        return np.sinh(a)
    if kind == COSH:
        return np.cosh(a)
    if kind == TANH:
        return np.tanh(a)
    if kind == LOG10:
        return np.log10(a)
    if kind == LOG2:
        return np.log2(a)
    if kind == CBRT:
        return np.cbrt(a)
    if kind == FLOOR:
        return np.floor(a)
    return np.ceil(a) if kind == CEIL else np.sign(a)
