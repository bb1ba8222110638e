"""Finds the lightest ways from one stop to many, by Dijkstra's method with Dial's buckets (1969).

A bucket holds about a second of travel. Within it, states are taken in any order and again when
they improve, so the result is exact. A state's label is the cost of reaching the start of its arc.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.jit.threads import next_task

# These are the columns of states, turns and labels.
FIRST_TURN = NEXT = PARENT = 0
WEIGHT, TIME, LENGTH = 1, 2, 3
NO_WAY = -1
_UNSEEN = 2**31 - 1
_BUCKET_BITS = 7


class Graph(NamedTuple):
    states: Array
    turns: Array

    def reversed(self) -> "Graph":
        """Return the graph in which every turn leads back to where it came from."""
        states, targets = self.states.copy(), self.turns[:, NEXT]
        order = np.argsort(targets, kind="stable")
        turns = self.turns[order]
        sizes = np.diff(states[:, FIRST_TURN])
        turns[:, NEXT] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        states[1:, FIRST_TURN] = np.cumsum(np.bincount(targets, minlength=len(sizes)))
        return Graph(states, turns)


class Ports(NamedTuple):
    """Lists the places on arcs at which each of some stops is left, or is reached."""

    starts: Array  # stop s has the ports from `starts[s]` up to `starts[s + 1]`
    states: Array
    shares: Array  # how much of the arc lies before the stop

    def reversed(self) -> "Ports":
        return self._replace(shares=1 - self.shares)


class Scratch(NamedTuple):
    labels: Array
    seen: Array  # the states whose labels must be cleared after a search
    is_wanted: Array
    buckets: Array  # each has its first entry, or -1
    entries: Array  # each has a state, its weight, and the next entry
    counts: Array  # of the states seen and the entries made, then the first free entry

    @staticmethod
    def for_graph(graph: Graph) -> "Scratch":
        size = len(graph.states)
        longest = int(graph.states[:, WEIGHT].max()) + int(graph.turns[:, WEIGHT].max(initial=0))
        return Scratch(
            np.full((size, 4), _UNSEEN, np.int32),
            np.empty(size, np.int32),
            np.zeros(size, np.uint8),
            np.full(1 << ((longest >> _BUCKET_BITS) + 2).bit_length(), -1, np.int32),
            # A turn can fill two buckets at most. Pages that are never touched take no memory.
            np.empty((3 * len(graph.turns) + size, 3), np.int32),
            np.zeros(16, np.int64),
        )


@inline
def _leave(
    graph: Graph, scratch: Scratch, state: int, parent: int, weight: int, time: int, length: int
) -> int:
    """Try each turn at the end of an arc. Return how many entries were queued."""
    states, turns = graph
    labels, seen, _, buckets, entries, counts = scratch
    queued = 0
    for at in range(states[unsigned(state), FIRST_TURN], states[unsigned(state + 1), FIRST_TURN]):
        turn = unsigned(at)
        onward, reached = unsigned(turns[turn, NEXT]), weight + turns[turn, WEIGHT]
        if reached < labels[onward, WEIGHT]:
            if labels[onward, WEIGHT] == _UNSEEN:
                seen[unsigned(counts[0])] = onward
                counts[0] += 1
            labels[onward, PARENT], labels[onward, WEIGHT] = parent, reached
            labels[onward, TIME], labels[onward, LENGTH] = time + turns[turn, TIME], length
            if counts[2] < 0:
                entry = unsigned(counts[1])
                counts[1] += 1
            else:
                entry = unsigned(counts[2])
                counts[2] = entries[entry, 2]
            bucket = unsigned((reached >> _BUCKET_BITS) & (len(buckets) - 1))
            entries[entry, 0], entries[entry, 1] = onward, reached
            entries[entry, 2] = buckets[bucket]
            buckets[bucket] = entry
            queued += 1
    return queued


@helper
def _search(graph: Graph, scratch: Scratch, leaving: Ports, stop: int, wanted: Array) -> None:
    """Label the states until those that are wanted have their final labels."""
    states = graph.states
    labels, seen, is_wanted, buckets, entries, counts = scratch
    for index in range(counts[0]):
        labels[unsigned(seen[index]), WEIGHT] = _UNSEEN
    counts[0], counts[1], counts[2] = 0, 0, -1
    missing = queued = 0
    for state in wanted:
        missing += 1 - signed(is_wanted[state])
        is_wanted[state] = 1
    for port in range(leaving.starts[stop], leaving.starts[stop + 1]):
        first, rest = signed(leaving.states[port]), 1.0 - leaving.shares[port]
        weight, time = int(rest * states[first, WEIGHT]), int(rest * states[first, TIME])
        length = int(rest * states[first, LENGTH])
        queued += _leave(graph, scratch, first, -1 - port, weight, time, length)
    now = 0
    while queued:
        bucket, is_done = unsigned(now & (len(buckets) - 1)), missing == 0
        while buckets[bucket] >= 0:
            entry = unsigned(buckets[bucket])
            here, weight = signed(entries[entry, 0]), signed(entries[entry, 1])
            buckets[bucket] = entries[entry, 2]
            entries[entry, 2] = counts[2]
            counts[2] = entry
            queued -= 1
            row = unsigned(here)
            if is_done or weight != labels[row, WEIGHT]:
                continue
            if is_wanted[row]:
                is_wanted[row] = 0
                missing -= 1
            weight += states[row, WEIGHT]
            time = labels[row, TIME] + states[row, TIME]
            length = labels[row, LENGTH] + states[row, LENGTH]
            queued += _leave(graph, scratch, here, here, weight, time, length)
        now += 1
    for state in wanted:
        is_wanted[state] = 0


@inline
def _arrival(
    graph: Graph, labels: Array, leaving: Ports, origin: int, reaching: Ports, stop: int
) -> tuple[int, int, int, int]:
    """Return the best way's time, length, last port, and its first port if it has one arc only."""
    best, time, length, last, direct = float(_UNSEEN), NO_WAY, NO_WAY, -1, -1
    for port in range(reaching.starts[stop], reaching.starts[stop + 1]):
        state, share = unsigned(reaching.states[port]), reaching.shares[port]
        own = graph.states[state]
        weight = labels[state, WEIGHT] + share * own[WEIGHT]
        if weight < best:
            best, last, direct = weight, port, -1
            time = labels[state, TIME] + int(share * own[TIME])
            length = labels[state, LENGTH] + int(share * own[LENGTH])
        for first in range(leaving.starts[origin], leaving.starts[origin + 1]):
            part = share - leaving.shares[first]
            is_ahead = leaving.states[first] == reaching.states[port] and part >= 0
            if is_ahead and part * own[WEIGHT] < best:
                best, last, direct = part * own[WEIGHT], port, first
                time, length = int(part * own[TIME]), int(part * own[LENGTH])
    return time, length, last, direct


@kernel
def fill_rows(
    graph: Graph, scratch: Scratch, leaving: Ports, reaching: Ports, rows: Array, counter: Array
) -> None:
    """Write the time and the length from each of some stops to each of others into `rows`.

    The rows are those from the counter's value on, so that a caller can work in slices.
    """
    origin = next_task(counter)
    while origin < counter[1]:
        _search(graph, scratch, leaving, origin, reaching.states)
        for stop in range(rows.shape[1]):
            time, length, _, _ = _arrival(graph, scratch.labels, leaving, origin, reaching, stop)
            rows[origin, stop, 0], rows[origin, stop, 1] = time, length
        origin = next_task(counter)


@kernel
def find_way(
    graph: Graph,
    scratch: Scratch,
    leaving: Ports,
    origin: int,
    reaching: Ports,
    stop: int,
    way: Array,
) -> tuple[int, int, int]:
    """Write a way's states into `way`, the last first. Return their number and the two ports."""
    wanted = reaching.states[reaching.starts[stop] : reaching.starts[stop + 1]]
    _search(graph, scratch, leaving, origin, wanted)
    _, _, last, first = _arrival(graph, scratch.labels, leaving, origin, reaching, stop)
    if last < 0:
        return 0, -1, -1
    count, state = 0, signed(reaching.states[last])
    while first < 0:
        way[count] = state
        count += 1
        state = signed(scratch.labels[state, PARENT])
        first = -1 - state
    way[count] = leaving.states[first]
    return count + 1, first, last
