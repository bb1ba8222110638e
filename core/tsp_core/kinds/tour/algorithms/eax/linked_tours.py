"""Stores tours as links between nodes, so that the work for a child depends on its changes."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.kinds.tour.costs import Costs, tour_cost


class LinkedTours(NamedTuple):
    links: Array  # [member, node]: its two neighbours on the tour, in no particular order
    census: Array  # the same as [node, 2 * member + side], for counting who uses an edge
    lengths: Array
    order: Array  # [member]: the tour as a sequence
    position: Array  # [member, node]: its place in `order`
    stale: Array  # [member]: `order` and `position` lag behind `links`


class Member(NamedTuple):
    """Holds views of one member's rows in the population's arrays."""

    links: Array
    order: Array
    position: Array


@inline
def member_of(population: LinkedTours, member: int) -> Member:
    return Member(population.links[member], population.order[member], population.position[member])


def new_population(costs: Costs, tours: Array) -> LinkedTours:
    count, size = tours.shape
    population = LinkedTours(
        links=np.empty((count, size, 2), np.int32),
        census=np.empty((size, 2 * count), np.int32),
        lengths=np.empty(count, np.int64),
        order=np.empty((count, size), np.int32),
        position=np.empty((count, size), np.int32),
        stale=np.empty(count, bool),
    )
    replace_members(costs, population, np.arange(count), tours)
    return population


def population_of_links(links: Array, lengths: Array) -> LinkedTours:
    count, size, _ = links.shape
    census = np.ascontiguousarray(links.view(np.int64)[..., 0].T).view(np.int32)
    order, position = np.empty((2, count, size), np.int32)
    return LinkedTours(links, census, lengths, order, position, np.ones(count, bool))


def tours_of(population: LinkedTours, members: Array) -> Array:
    _refresh_members(population, members)
    return population.order[members]


@kernel
def replace_members(costs: Costs, population: LinkedTours, members: Array, tours: Array) -> None:
    for row, member in enumerate(members):
        tour = tours[row]
        before, node = tour[len(tour) - 2], tour[len(tour) - 1]
        for after in tour:
            set_links(population, member, node, before, after)
            before, node = node, after
        population.lengths[member] = tour_cost(costs, tour)
        population.stale[member] = True


@kernel
def _refresh_members(population: LinkedTours, members: Array) -> None:
    for member in members:
        refresh(population, member)


@inline
def set_links(population: LinkedTours, member: int, node: int, first: int, second: int) -> None:
    population.links[member, node, 0] = population.census[node, 2 * member] = first
    population.links[member, node, 1] = population.census[node, 2 * member + 1] = second


@inline
def onward(links: Array, node: int, came_from: int) -> int:
    return links[unsigned(node), 0] + links[unsigned(node), 1] - came_from


@helper
def refresh(population: LinkedTours, member: int) -> None:
    """Bring a member's `order` and `position` up to date."""
    if not population.stale[member]:
        return
    links, order = population.links[member], population.order[member]
    position = population.position[member]
    previous, node = signed(links[0, 0]), 0
    for slot in range(len(order)):
        order[slot], position[unsigned(node)] = node, slot
        previous, node = node, onward(links, node, previous)
    population.stale[member] = False


@inline
def edge_count(census: Array, a: int, b: int) -> int:
    """Count the members that use an edge. At these sizes, a scan is faster than a hash table."""
    row, wanted, count = census[unsigned(a)], np.int32(b), np.int32(0)
    for slot in range(len(row)):
        count = np.int32(count + (row[slot] == wanted))
    return count  # type: ignore[return-value]
