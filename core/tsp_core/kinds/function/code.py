"""Assembles the formulas of a problem into one piece of postfix code."""

from tsp_core.engine.formulas import evaluation, postfix
from tsp_core.engine.formulas.relations import forgiving_rounding
from tsp_core.engine.formulas.syntax import Node
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.outputs import Output, expanded
from tsp_core.kinds.function.parameters import Space


def code_of(
    outputs: list[Output],
    space: Space,
    dimensions: int | None,
    named: list[str],
    forgives_equalities: bool,
) -> tuple[Array, int]:
    """Return the code, which reads the variables and then `named` outputs, and its depth."""
    names = [each.name for each in space.variables]
    formulas = expanded(outputs, dimensions, names)
    for name in sorted(set().union(*map(postfix.names_in, formulas)) - {*names, *named}):
        is_product = len(name) > 1 and set(name) <= set(names)
        hint = f" For a product, write {'*'.join(name)}." if is_product else ""
        raise InputError(f"The variable {name} has no bounds.{hint}")
    used = set().union(*map(postfix.names_in, formulas))
    for column, each in enumerate(space.variables):
        if each.choices and each.name in used and column not in space.numbers:
            raise InputError(f"{each.name} is a choice among words, which a formula cannot use.")
    # For discrete variables, 0.1 + 0.2 <= 0.3 must hold, so rounding errors are forgiven. An
    # inequality with a continuous variable is tested exactly.
    sliding = {
        each.name
        for each in space.variables
        if each.step is None and each.low < each.high and not each.is_key
    } | set(named)
    forgiving = [
        each._replace(source=forgiving_rounding(each.source))
        if isinstance(each.source, Node)
        and each.relation
        and (
            (each.is_equality and forgives_equalities)
            or sliding.isdisjoint(postfix.names_in(steps))
        )
        else each
        for each, steps in zip(outputs, formulas, strict=True)
    ]
    formulas = expanded(forgiving, dimensions, names) if forgiving != outputs else formulas
    code = postfix.assemble(formulas, names + named)
    return code, evaluation.stack_depth(code)
