"""Holds the working operators from which a student starts."""

from tsp_core.engine.settings import Settings

ARGUMENTS = {"crossover": "a, b, rng", "mutation": "genes, rng", "selection": "values, count, rng"}

_ORDER_CROSSOVER = '''\
    """The child begins like A, and goes on in B's order."""
    # a and b are arrays with each of 0 to n - 1 once.
    # rng is a numpy Generator. Return one child.
    cut = rng.integers(1, len(a))
    head = list(a[:cut])
    return head + [x for x in b if x not in head]
'''
_CUT_CROSSOVER = '''\
    """The child has A's genes up to a cut, then B's."""
    # a and b are arrays of genes.
    # rng is a numpy Generator. Return one child.
    cut = rng.integers(len(a) + 1)
    return [*a[:cut], *b[cut:]]
'''
_MUTATION = '''\
    """{}"""
    # genes is an array. rng is a numpy Generator.
    i = rng.integers(len(genes))
    {}
    return genes
'''
_CHANGES = {
    "path": ("Two neighbours change places.", "genes[i - 1], genes[i] = genes[i], genes[i - 1]"),
    "ordinal": ("One gene is drawn afresh.", "genes[i] = rng.integers(len(genes) - i)"),
    "real": ("One gene gets a normal nudge.", "genes[i] += rng.normal(0, 0.1)"),
    "bits": ("One bit is flipped.", "genes[i] = 1 - genes[i]"),
}
_SELECTION = '''\
    """Parents are drawn from the better half."""
    # values has one for each member; lower is better.
    # Return the indices of count parents.
    better = values.argsort()[: len(values) // 2 + 1]
    return rng.choice(better, count)
'''


def template(role: str, settings: Settings) -> str:
    genes = getattr(settings, "representation", "path")
    bodies = {
        "crossover": _ORDER_CROSSOVER if genes == "path" else _CUT_CROSSOVER,
        "mutation": _MUTATION.format(*_CHANGES.get(genes, _CHANGES["bits"])),
        "selection": _SELECTION,
    }
    return f"def {role}({ARGUMENTS[role]}):\n{bodies[role]}"
