"""Copies the useful objects of an extract from standard input to standard output, as OPL text.

This runs as a child process. osmium holds the GIL while it reads, so only another process can be
watched and cancelled. Its index of every node's location also ends with that process.
"""

import os
import sys
from collections.abc import Callable

import osmium
from osmium.filter import IdFilter, InvertFilter, KeyFilter, TagFilter

_WATER = ("natural", "water"), ("waterway", "riverbank")


def _any_of(*filters: osmium.BaseFilter) -> osmium.BaseFilter:
    return InvertFilter(*map(InvertFilter, filters))


def _only(entities: osmium.osm.osm_entity_bits, own: osmium.BaseFilter) -> osmium.BaseFilter:
    return InvertFilter(InvertFilter(osmium.filter.EntityFilter(entities), own))


# For each purpose, these give the relations whose ways are needed, and the other objects.
_WANTED: dict[str, Callable[[], tuple[osmium.BaseFilter, osmium.BaseFilter]]] = {
    "streets": lambda: (
        TagFilter(*_WATER),
        _any_of(
            KeyFilter("highway", "waterway"),
            _only(osmium.osm.NODE, KeyFilter("barrier")),
            TagFilter(*_WATER, ("natural", "coastline"), ("route", "ferry")),
            TagFilter(("type", "restriction")),
        ),
    ),
    "addresses": lambda: (
        _any_of(KeyFilter("addr:housenumber"), TagFilter(("type", "associatedStreet"))),
        _any_of(
            KeyFilter("addr:housenumber"),
            _only(osmium.osm.NODE, KeyFilter("place")),
            _only(osmium.osm.WAY, KeyFilter("highway")),
        ),
    ),
}


def sift(file_format: str, purpose: str) -> None:
    source, pool = os.dup(0), osmium.io.ThreadPool(min(os.cpu_count() or 1, 8))

    def reader(entities: osmium.osm.osm_entity_bits) -> osmium.io.Reader:
        os.dup2(source, 0)  # a reader closes its file
        os.lseek(0, 0, os.SEEK_SET)
        return osmium.io.Reader(osmium.io.File("-", file_format), entities, pool)

    relations, wanted = _WANTED[purpose]()
    members: list[int] = []

    class Members:
        def relation(self, relation: osmium.osm.Relation) -> None:
            members.extend(each.ref for each in relation.members if each.type == "w")

    output = osmium.io.File("-", "opl,add_metadata=false,locations_on_ways=true")
    with osmium.SimpleWriter(output, thread_pool=pool) as writer:
        with reader(osmium.osm.RELATION) as objects:
            osmium.apply(objects, relations, Members(), writer)
        wanted = _any_of(wanted, _only(osmium.osm.WAY, IdFilter(filter((0).__lt__, members))))
        locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
        locations.ignore_errors()
        # XML from Overpass often has the ways before their nodes.
        later = osmium.osm.WAY | osmium.osm.RELATION
        for part in [osmium.osm.NODE | later] if file_format == "pbf" else [osmium.osm.NODE, later]:
            with reader(part) as objects:
                osmium.apply(objects, locations, wanted, writer)


if __name__ == "__main__":
    try:
        sift(*sys.argv[1:])
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        sys.exit(str(error))
