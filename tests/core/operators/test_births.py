"""Each stage of a birth is worked out again by hand, from what the stage itself shows."""

import re

import numpy as np
import pytest

from tests.support import random_problem
from tsp_core.engine.birth import story_of
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.kinds.function.gallery import GALLERY
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.regression.gallery import FIT_EXAMPLES

CHILDREN = pytest.mark.parametrize("child", range(6))
BOWL = load_function("sum(x[i]^2)", [(-9, 9)] * 4)
SQUARES = {
    "population": 4,
    "representation": "binary",
    "first_population": "11100; 10111\n10001;00101",
}


def story(problem, algorithm, settings, child):
    run = Run(problem, algorithm, settings, seed=2)
    run.advance()
    return {stage.title: stage for stage in story_of(run, child)}, run.snapshot(
        with_population=True
    )


def numbers(stage):
    return [np.array(strip.cells, float) for strip in stage.strips]


def is_member(point, population):
    return np.isclose(population, point, rtol=1e-3).all(axis=1).any()


@pytest.mark.parametrize(
    ("selection", "fitness"),
    [
        ("proportional", [784, 529, 289, 25]),
        ("roulette", [759, 504, 264, 0.001]),
        ("rank", [4, 3, 2, 1]),
    ],
)
def test_the_wheel_of_the_worked_example(selection, fitness):
    stage = story(GALLERY["x² on 0..31"], "ga", SQUARES | {"selection": selection}, 0)[0][
        "Selection"
    ]
    genes, values, shown, shares = zip(*(row.cells for row in stage.table[1:]), strict=True)
    assert genes == ("11100", "10111", "10001", "00101") and values == ("784", "529", "289", "25")
    assert list(map(float, shown)) == pytest.approx(fitness)
    assert stage.wheel[0] == pytest.approx(np.divide(fitness, sum(fitness)), abs=1e-5)
    assert selection != "proportional" or shares == ("48.2%", "32.5%", "17.8%", "1.5%")
    assert {row for row, own in enumerate(stage.table[1:]) if own.origins != ["plain"]} == set(
        stage.wheel[1]
    )


def test_a_plain_roulette_on_tours_takes_the_reciprocal_of_the_length():
    stage = story(random_problem(9), "ga", {"selection": "proportional"}, 0)[0]["Selection"]
    for row in stage.table[1:]:
        assert float(row.cells[-3]) * float(row.cells[-2]) == pytest.approx(1, 1e-3)


@CHILDREN
def test_pmx_follows_the_mapping_that_it_shows(child):
    stages, after = story(
        random_problem(12), "ga", {"crossover_rate": 1, "selection": "tournament"}, child
    )
    (a, b, crossed), (low, high) = stages["Crossover"].strips, stages["Crossover"].cuts
    mapping, expected = dict(zip(a.cells[low:high], b.cells[low:high], strict=True)), []
    for slot, city in enumerate(b.cells):
        chain = [city]
        while not low <= slot < high and chain[-1] in mapping:
            chain.append(mapping[chain[-1]])
        expected.append(
            (a.cells[slot], "A") if low <= slot < high else (chain[-1], "new" if chain[1:] else "B")
        )
        assert not chain[1:] or "→".join(chain) in stages["Crossover"].text
    assert [*zip(crossed.cells, crossed.origins, strict=True)] == expected
    assert numbers(stages["Mutation"])[1].tolist() == list(after.population[1 + child] + 1)
    for contest in stages["Selection"].strips:
        assert contest.origins[np.argmin(np.array(contest.cells, float))] != "plain"


@CHILDREN
def test_order_crossover_goes_round_from_the_second_cut(child):
    stage = story(random_problem(12), "ga", {"crossover_rate": 1, "crossover": "order"}, child)[0][
        "Crossover"
    ]
    (a, b, crossed), (low, high) = (each.cells for each in stage.strips), stage.cuts
    rest = [city for city in b[high:] + b[:high] if city not in a[low:high]]
    assert crossed[low:high] == a[low:high] and crossed[high:] + crossed[:low] == rest
    assert set(stage.legend) <= {"A", "B"}


@CHILDREN
def test_the_legs_of_a_child_are_credited_to_the_right_parents(child):
    stages, _ = story(random_problem(12), "ga", {"crossover_rate": 1, "crossover": "edge"}, child)
    a, b, _ = (
        set(map(frozenset, zip(tour - 1, np.roll(tour - 1, 1), strict=True)))
        for tour in numbers(stages["Crossover"])
    )
    wanted = {"A": (True, False), "B": (False, True), "both": (True, True), "new": (False, False)}
    for origin, legs in stages["The child"].edges.items():
        assert all((leg in a, leg in b) == wanted[origin] for leg in map(frozenset, legs.tolist()))


@CHILDREN
@pytest.mark.parametrize("mutation", ["swap", "inversion", "insertion"])
def test_a_mutation_does_what_its_sentence_says(mutation, child):
    stage = story(random_problem(12), "ga", {"mutation_rate": 1, "mutation": mutation}, child)[0][
        "Mutation"
    ]
    before, after = numbers(stage)
    changed = np.flatnonzero(before != after)
    old, new = (own[changed[0] : changed[-1] + 1].tolist() for own in (before, after))
    expected = {
        "swap": [[old[-1], *old[1:-1], old[0]]],
        "inversion": [old[::-1]],
        "insertion": [old[1:] + old[:1], old[-1:] + old[:-1]],
    }
    assert new in expected[mutation] and f"changed {len(changed)} places" in stage.text
    assert np.array_equal(np.flatnonzero(np.array(stage.strips[1].origins) == "new"), changed)


@CHILDREN
@pytest.mark.parametrize("crossover", ["one-point", "two-point", "uniform"])
def test_the_mask_says_which_parent_gives_each_bit(crossover, child):
    stages, after = story(
        GALLERY["OneMax"], "ga", {"crossover_rate": 1, "crossover": crossover}, child
    )
    a, b, mask, crossed = numbers(stage := stages["Crossover"])
    assert np.array_equal(crossed, np.where(mask, b, a)) and stage.strips[2].label == "Mask"
    assert crossover == "uniform" or stage.cuts == tuple(np.flatnonzero(np.diff(mask)) + 1)
    assert is_member(numbers(stages["Mutation"])[1], after.bits)


@CHILDREN
def test_a_real_child_joins_the_population_and_ordinal_genes_are_cut_once(child):
    stages, after = story(BOWL, "ga", {"representation": "real", "crossover_rate": 1}, child)
    assert is_member(numbers(stages["Mutation"])[1], after.population)
    a, b, crossed = numbers(
        story(random_problem(12), "ga", {"representation": "ordinal"}, child)[0]["Crossover"]
    )
    assert any(np.array_equal(crossed, np.r_[a[:cut], b[cut:]]) for cut in range(13))


@CHILDREN
@pytest.mark.parametrize("recombination", ["discrete", "intermediate"])
def test_a_strategy_adds_up(recombination, child):
    stages, after = story(BOWL, "es", {"recombination": recombination}, child)
    a, b, mixed = numbers(stages["Recombination"])
    assert (
        ((mixed == a) | (mixed == b)).all()
        if recombination == "discrete"
        else np.allclose(mixed, (a + b) / 2, atol=2e-3)
    )
    inherited, factor, own = numbers(stages["Step sizes"])
    assert inherited == pytest.approx(0.2 * 18) and inherited * factor == pytest.approx(own, 2e-3)
    start, move, point = numbers(stages["Mutation"])
    assert start + move == pytest.approx(point, abs=0.01) and np.array_equal(start, mixed)
    place = int(re.search(r"in place (\d+)", stages["Mutation"].text)[1])
    assert after.population[place - 1] == pytest.approx(point, 1e-3)


@pytest.mark.parametrize("child", [0, 1, 2, 3, 58, 59])
@pytest.mark.parametrize("strategy", ["best", "random"])
def test_differential_evolution_adds_up(strategy, child):
    stages, after = story(BOWL, "de", {"strategy": strategy}, child)
    base, p, q, mutant = numbers(stages["Mutation"])
    weight = float(re.search(r"F = ([\d.]+)", stages["Mutation"].text)[1])
    is_inside = np.abs(base + weight * (p - q)) < 9
    assert mutant[is_inside] == pytest.approx((base + weight * (p - q))[is_inside], abs=0.01)
    assert is_inside.all() != ("kept within" in stages["Mutation"].text)
    member, mutant, trial = numbers(stages["Crossover"])
    assert np.array_equal(
        trial, np.where(np.array(stages["Crossover"].strips[2].origins) == "B", mutant, member)
    )
    assert ("takes its place" in stages["Selection"].text) == (trial @ trial <= member @ member)
    assert is_member(min(trial, member, key=lambda x: x @ x), after.population)


@CHILDREN
def test_a_tree_gets_one_whole_branch(child):
    stages, _ = story(FIT_EXAMPLES["Noisy wave"](), "gp", {"mutation_rate": 1}, child)
    (a, b, crossed), (before, after) = stages["Crossover"].strips, stages["Mutation"].strips

    def part(tree, origin):
        return [
            own[:2]
            for own in zip(tree.cells, tree.arities, tree.origins, strict=True)
            if own[2] == origin
        ]

    assert part(crossed, "A") == part(a, "A") and part(crossed, "B") == part(b, "B")
    for branch in (part(a, "plain"), part(b, "B")):
        assert sum(1 - arity for _, arity in branch) == 1
    assert before.cells == crossed.cells and part(before, "plain") == part(after, "plain")


@pytest.mark.parametrize("child", range(4))
def test_an_exchanged_cycle_leaves_two_legs_at_every_city(child):
    stages, after = story(random_problem(30), "eax", {"first_tours": "random"}, child)
    assert len(stages["A cycle"].edges["A"]) == len(stages["A cycle"].edges["B"]) > 1
    assert set(np.bincount(np.vstack(list(stages["Exchange"].edges.values())).ravel())) == {2}
    legs = set(map(frozenset, np.vstack(list(stages["The child"].edges.values())).tolist()))
    assert any(
        legs == set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True)))
        for tour in after.population
    )


@pytest.mark.parametrize("algorithm", ["ga", "de", "es", "pso", "cmaes"])
def test_the_member_that_reaches_the_target_is_in_the_last_population(algorithm):
    run = Run(BOWL, algorithm, limits=Limits(target=0.5), seed=1)
    run.finish()
    last = run.snapshot(with_population=True)
    assert last.stopped == "target" and last.population_scores[:, 0].min() == last.best.value <= 0.5


@pytest.mark.parametrize(
    "typed", ["1 3 2 4 5; 5 4 3 2 1", "13245\n54321", "0,2,1,3,4; [4, 3, 2, 1, 0]"]
)
def test_typed_tours_are_the_first_population(typed):
    run = Run(random_problem(5), "ga", {"first_population": typed, "population": 3}, seed=1)
    run.advance()
    members = run.snapshot(with_population=True).population.tolist()
    assert members[:2] == [[0, 2, 1, 3, 4], [4, 3, 2, 1, 0]] and len(members) == 3


@pytest.mark.parametrize(
    ("problem", "settings", "fault"),
    [
        (
            random_problem(5),
            {"first_population": "12345; 1 2 2 4 5"},
            "Member 2.*city 2 twice, city 3 missing",
        ),
        (GALLERY["x² on 0..31"], {"first_population": "0110"}, "4 genes, not 5"),
        (GALLERY["x² on 0..31"], {"first_population": "01120"}, "is 2, not 0 or 1"),
        (BOWL, {"first_population": "1 2 3 40", "representation": "real"}, "outside the bounds"),
    ],
)
def test_a_typed_member_that_cannot_be_is_named(problem, settings, fault):
    with pytest.raises(InputError, match=fault):
        Run(problem, "ga", settings).advance()
