import numpy as np
import pytest

from tests.support import TSPLIB, needs_data, optima, tsplib_file
from tsp_core import InputError
from tsp_core.kinds.tour.formats.reading import read_problem, read_route
from tsp_core.kinds.tour.formats.tsplib import tour_text

HEAD = "NAME: t\nTYPE : TSP (remark)\nCOMMENT: a\nCOMMENT: b\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: {}\n"
TRIANGLE = HEAD.format("EUC_2D") + "NODE_COORD_SECTION\n001 0 0\n2\t2.5e0 0\n3 0 4\n"
MATRIX = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])


def test_halves_round_up(write):
    assert list(read_problem(write(TRIANGLE)).problem.legs(np.arange(3))) == [3, 5, 4]


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "9 1 2 3 1 9 4\n5 2 4 9 6 3 5 6 9"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_matrix_layout(write, layout, weights):
    head = HEAD.format("EXPLICIT").replace(": 3", ": 4")
    text = f"{head}EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{weights}\nEOF"
    problem = read_problem(write(text)).problem
    assert np.array_equal(problem.matrix, MATRIX)
    assert not problem.has_coordinates


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.5e0", "2.5x", 'Line 9: "2.5x" is not a number'),
        ("2.5e0", "nan", 'Line 9: "nan"'),
        ("2.5e0 0", "2.5e0", "Line 9"),
        ("3 0 4\n", "", "Line 9: the list ends with 2 nodes, but DIMENSION is 3"),
        ("3 0 4", "2 0 4", "Line 10"),
        ("EUC_2D", "EUC_3D", 'Line 6: EDGE_WEIGHT_TYPE "EUC_3D"'),
        (": 3", ": 99999999999", "Line 5.*2,000,000"),
        ("TSP (", "CVRP (", "Line 2"),
    ],
)
def test_damage_is_named_by_line_and_value(write, old, new, message):
    with pytest.raises(InputError, match=message):
        read_problem(write(TRIANGLE.replace(old, new)))


def test_a_tour_uses_the_ids_of_its_file(write, tmp_path):
    problem = read_problem(write(TRIANGLE.replace("001", "7"))).problem
    (tmp_path / "out.tour").write_text(tour_text(problem, np.array([2, 0, 1])))
    assert (tmp_path / "out.tour").read_text().endswith("TOUR_SECTION\n3\n7\n2\n-1\nEOF\n")
    assert list(read_route(tmp_path / "out.tour", problem)) == [2, 0, 1]


@pytest.mark.parametrize(
    ("ids", "message"), [("1 2 2", "again"), ("1 2", "has 2"), ("1 2 9", '"9"')]
)
def test_a_wrong_tour_is_refused(write, ids, message):
    with pytest.raises(InputError, match=message):
        read_route(
            write(f"TOUR_SECTION\n{ids} -1", "a.tour"), read_problem(write(TRIANGLE)).problem
        )


@needs_data
def test_every_file_reads_and_every_optimal_tour_measures_its_optimum():
    problems = {name: read_problem(tsplib_file(name)).problem for name in optima()}
    tours = {path.name.split(".")[0]: path for path in TSPLIB.glob("*.opt.tour")}
    assert (len(problems), len(tours)) == (130, 33)
    for name, path in tours.items():
        assert problems[name].length(read_route(path, problems[name])) == optima()[name], name
