"""Lists well-known test problems for the user to try."""

from collections.abc import Sequence

from tsp_core.engine.variables import Variable
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.kinds.function.exercises.queens import Queens
from tsp_core.kinds.function.outputs import Constraint, Objective
from tsp_core.kinds.function.parameters import Bits
from tsp_core.kinds.function.problem import FunctionProblem


def _alike(names: str | int, low: float, high: float, step: float | None = None) -> list[Variable]:
    listed = names.split() if isinstance(names, str) else [f"x{i + 1}" for i in range(names)]
    return [Variable(name, low, high, step) for name in listed]


def _entry(
    title: str,
    formulas: str,
    variables: Sequence[Variable],
    constraints: Sequence[str] = (),
    maximize: bool = False,
) -> tuple[str, FunctionProblem]:
    return title, FunctionProblem(
        tuple(variables),
        tuple(Objective(formula.strip(), maximize) for formula in formulas.split(";")),
        tuple(map(Constraint, constraints)),
        dimensions=len(variables),
        title=title,
    )


_ZDT_G = "(1 + 9*sum(x[i], i=2..n)/(n - 1))"
_DTLZ_R = "(1 + sum((x[i] - 0.5)^2, i=3..n))"

GALLERY = dict(
    [
        _entry("Rastrigin", "10*n + sum(x[i]^2 - 10*cos(2*pi*x[i]))", _alike(2, -5.12, 5.12)),
        _entry(
            "Ackley",
            "20 + e - 20*exp(-0.2*sqrt(sum(x[i]^2)/n)) - exp(sum(cos(2*pi*x[i]))/n)",
            _alike(2, -8, 8),
        ),
        _entry("Rosenbrock", "sum(100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)", _alike(2, -2, 2)),
        _entry(
            "Schaffer",
            "0.5 + (sin(sqrt(x^2 + y^2))^2 - 0.5)/(1 + 0.001*(x^2 + y^2))^2",
            _alike("x y", -20, 20),
        ),
        _entry("Himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", _alike("x y", -5, 5)),
        _entry(
            "Three-bar truss",
            "100*(2*sqrt(2)*a + b)",
            _alike("a b", 0, 1),
            [
                "(sqrt(2)*a + b)/(sqrt(2)*a^2 + 2*a*b) <= 1",
                "b/(sqrt(2)*a^2 + 2*a*b) <= 1",
                "1/(a + sqrt(2)*b) <= 1",
            ],
        ),
        _entry(
            "Pressure vessel",
            "0.6224*shell*r*length + 1.7781*head*r^2 + 3.1661*shell^2*length + 19.84*shell^2*r",
            [
                Variable("head", 0.0625, 2, 0.0625),
                *_alike("length r", 10, 200),
                Variable("shell", 0.0625, 2, 0.0625),
            ],
            ["shell >= 0.0193*r", "head >= 0.00954*r", "pi*r^2*length + 4/3*pi*r^3 >= 1296000"],
        ),
        _entry("x² on 0..31", "x^2", _alike("x", 0, 31, 1), maximize=True),
        _entry("OneMax", "sum(x[i])", Bits(40).variables("x"), maximize=True),
        _entry("ZDT1", f"x[1]; {_ZDT_G}*(1 - sqrt(x[1]/{_ZDT_G}))", _alike(30, 0, 1)),
        _entry(
            "ZDT3",
            f"x[1]; {_ZDT_G}*(1 - sqrt(x[1]/{_ZDT_G})) - x[1]*sin(10*pi*x[1])",
            _alike(30, 0, 1),
        ),
        _entry(
            "Three objectives (DTLZ2)",
            f"{_DTLZ_R}*cos(x[1]*pi/2)*cos(x[2]*pi/2); {_DTLZ_R}*cos(x[1]*pi/2)*sin(x[2]*pi/2);"
            f" {_DTLZ_R}*sin(x[1]*pi/2)",
            _alike(7, 0, 1),
        ),
        _entry(
            "Two-bar truss: volume and stress",
            "a*sqrt(16 + h^2) + b*sqrt(1 + h^2); max(20*sqrt(16 + h^2)/(h*a), 80*sqrt(1 +"
            " h^2)/(h*b))",
            [*_alike("a b", 0.0001, 0.01), Variable("h", 1, 3)],
            ["20*sqrt(16 + h^2)/(h*a) <= 100000", "80*sqrt(1 + h^2)/(h*b) <= 100000"],
        ),
    ]
)
EXERCISES: dict[str, type[Exercise]] = {each.title: each for each in (Knapsack, Queens, FlowShop)}


def example(name: str) -> FunctionProblem:
    if name not in EXERCISES:
        return GALLERY[name]
    return FunctionProblem.of_exercise(EXERCISES[name].of_size(EXERCISES[name].sizes[1]))
