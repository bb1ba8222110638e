"""Takes forbidden turns out of a network, also those that lead over several streets."""

from collections.abc import Iterator

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.roads.opl import relation_of, runs, starts_of
from tsp_core.roads.profiles import turn_restriction
from tsp_core.roads.search import FIRST_TURN, NEXT
from tsp_core.roads.street_map import StreetMap

Path = tuple[int, ...]  # of arcs
_LONGEST_PATH = 40


def forbidden_paths(
    street_map: StreetMap,
    travel: str,
    way: Array,
    edge: Array,
    junction_ids: Array,
    tail: Array,
    head: Array,
) -> set[Path]:
    """Return the sequences of arcs that may not be driven. Most arguments describe the arcs."""
    rules = [
        (rule, members)
        for tags, members in map(relation_of, street_map.restrictions)
        if (rule := turn_restriction(tags, travel))
    ]
    origins = [name for _, members in rules for _, name, role in members if role == "from"]
    arcs_of: dict[int, list[int]] = {}
    for arc in np.flatnonzero(np.isin(way, origins)).tolist():
        arcs_of.setdefault(int(way[arc]), []).append(arc)

    def onward(arc: int) -> range:
        return range(*np.searchsorted(tail, np.array([0, 1], tail.dtype) + head[arc]).tolist())

    def completions(path: Path, via: set[int], to: set[int], is_u_turn: bool) -> Iterator[Path]:
        passed, may_grow = {int(way[arc]) for arc in path[1:]}, len(path) < _LONGEST_PATH
        for arc in onward(path[-1]):
            turns_round = edge[arc] == edge[path[-1]]
            if way[arc] in to and passed == via:
                # A way may pass through the junction, and then lies both ahead and behind.
                if way[arc] != way[path[-1]] or turns_round == is_u_turn:
                    yield (*path, arc)
            elif way[arc] in via and not turns_round and arc not in path and may_grow:
                yield from completions((*path, arc), via, to, is_u_turn)

    forbidden: set[Path] = set()
    for rule, members in rules:
        starts, via, to, node = (
            {name for kind, name, role in members if (kind, role) == wanted}
            for wanted in (("w", "from"), ("w", "via"), ("w", "to"), ("n", "via"))
        )
        paths = {
            path
            for start in starts
            for arc in arcs_of.get(start, [])
            if via or junction_ids[head[arc]] in node
            for path in completions((arc,), via, to, rule.endswith("u_turn"))
        }
        if rule.startswith("no_"):
            forbidden |= paths
        elif rule.startswith("only_"):
            allowed = {path[:size] for path in paths for size in range(1, len(path) + 1)}
            forks = {(*path, arc) for path in allowed - paths for arc in onward(path[-1])}
            forbidden |= forks - allowed
    return forbidden


def without_paths(states: Array, turns: Array, forbidden: set[Path]) -> tuple[Array, Array, Array]:
    """Return the states, the turns and each state's arc of a network that lacks some paths.

    Each beginning of a forbidden path becomes a state of its own, which remembers how its last arc
    was reached. This is the automaton of Aho and Corasick (1975).
    """
    count, first = len(states) - 1, states[:, FIRST_TURN]
    if not forbidden:
        return states, turns, np.arange(count, dtype=np.int32)
    beginnings = sorted({path[:size] for path in forbidden for size in range(1, len(path))})
    longer = [path for path in beginnings if len(path) > 1]
    state_of = {path: count + index for index, path in enumerate(longer)}
    arc = np.append(np.arange(count), [path[-1] for path in longer]).astype(np.int32)
    sizes = np.diff(first)[arc]
    turns = np.concatenate([turns, turns[runs(first[arc[count:]], sizes[count:])]])
    first, is_kept = starts_of(sizes), np.ones(len(turns), bool)
    for path in beginnings:
        state = state_of.get(path, path[0])
        for turn in range(first[state], first[state + 1]):
            whole = (*path, int(turns[turn, NEXT]))
            endings = [whole[cut:] for cut in range(len(path))]
            if forbidden.isdisjoint(endings):
                turns[turn, NEXT] = next((state_of[e] for e in endings if e in state_of), whole[-1])
            else:
                is_kept[turn] = False
                sizes[state] -= 1
    states = states[np.append(arc, count)]
    states[:, FIRST_TURN] = starts_of(sizes)
    return states, turns[is_kept], arc
