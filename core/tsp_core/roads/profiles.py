"""Says from OpenStreetMap's tags who may use a street, in which direction, and how fast.

The speeds of a car follow those of OSRM's standard profile, which are averages in light traffic.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

Tags = Mapping[str, str]
OPEN, LOCAL, CLOSED = range(3)  # local access is for those who have a stop there
_LOCAL = {"private", "destination", "delivery", "customers", "permit", "residents", "unknown"}
_CLOSED = {"no", "agricultural", "forestry", "emergency", "psv", "bus", "taxi", "military"}
_CLOSED |= {"use_sidepath", "restricted"}
_CAR = {"maxheight": 2.0, "maxwidth": 1.9, "maxlength": 4.8, "maxweight": 2.0}
_PASSABLE = "no entrance gate lift_gate swing_gate sliding_gate bump_gate cattle_grid toll_booth"
_PASSABLE += " border_control sally_port height_restrictor arch"
_SOLID = "wall fence hedge retaining_wall city_wall ditch guard_rail yes"
_LIMIT_SHARE = 0.8  # nobody averages the speed limit
_FERRY_KMH = 10
_SIGNAL_SECONDS = 2
_ZONES = {"urban": 50, "rural": 90, "trunk": 110, "motorway": 130, "none": 140, "walk": 7}
_ZONES |= {"living_street": 10, "nsl_single": 97, "nsl_dual": 113, "nsl_restricted": 48}


def _table(speeds: dict[float, str]) -> dict[str, float]:
    return {name: speed for speed, names in speeds.items() for name in names.split()}


@dataclass(frozen=True)
class Profile:
    keys: tuple[str, ...]  # of access tags, the most specific first
    speeds: Mapping[str, float]  # in km/h, by the value of `highway`
    by_permission: Mapping[str, float]  # the same, if an access tag lets this traveller in
    caps: Mapping[str, float]  # by the value of `surface`, `tracktype` or `smoothness`
    turn_seconds: float  # for the sharpest turn at a junction
    u_turn_seconds: float
    gate_seconds: float


_ROADS = "trunk trunk_link primary primary_link secondary secondary_link tertiary tertiary_link"
_ROADS += " unclassified residential living_street service road"
PROFILES = {
    "car": Profile(
        ("motorcar", "motor_vehicle", "vehicle", "access"),
        _table(
            {
                90: "motorway",
                85: "trunk",
                65: "primary",
                55: "secondary",
                45: "motorway_link",
                40: "trunk_link tertiary",
                30: "primary_link",
                25: "secondary_link unclassified residential road",
                20: "tertiary_link",
                15: "service",
                10: "living_street",
            }
        ),
        _table({10: "track pedestrian path footway cycleway bridleway busway"}),
        _table(
            {
                80: "cement compacted fine_gravel intermediate",
                60: "paving_stones metal bricks grade1",
                40: "grass wood sett grass_paver gravel unpaved ground dirt pebblestone grade2 bad",
                30: "cobblestone clay grade3",
                25: "grade4",
                20: "earth stone rocky sand grade5 very_bad",
                10: "mud horrible",
                5: "very_horrible",
                0: "impassable",
            }
        ),
        turn_seconds=7.5,
        u_turn_seconds=20,
        gate_seconds=60,
    ),
    "bicycle": Profile(
        ("bicycle", "vehicle", "access"),
        _table({15: f"{_ROADS} cycleway", 12: "track path", 4: "footway pedestrian", 2: "steps"}),
        _table({12: "footway pedestrian bridleway busway motorway motorway_link"}),
        _table(
            {
                10: "compacted unpaved fine_gravel sett ground grade3 bad",
                7: "cobblestone gravel pebblestone dirt earth grass grade4 grade5 very_bad",
                3: "mud sand horrible very_horrible impassable",
            }
        ),
        turn_seconds=4,
        u_turn_seconds=5,
        gate_seconds=10,
    ),
    "foot": Profile(
        ("foot", "access"),
        _table(
            {5: f"{_ROADS} track path footway pedestrian cycleway platform corridor", 3: "steps"}
        ),
        _table({5: "bridleway busway motorway motorway_link"}),
        _table({3: "mud sand"}),
        turn_seconds=0,
        u_turn_seconds=0,
        gate_seconds=0,
    ),
}


class Passage(NamedTuple):
    """Says how one traveller can use a way."""

    forward_kmh: float = 0.0  # 0 where it is not allowed
    backward_kmh: float = 0.0
    is_local: bool = False
    can_stop: bool = False
    seconds: float = 0.0  # for the whole way, if a timetable says so


def _stated(tags: Tags, keys: tuple[str, ...], direction: str = "") -> str:
    """Return the value of the most specific access tag."""
    spellings = (each for key in keys for each in (f"{key}:{direction}", key, f"access:{key}"))
    return next(filter(None, map(tags.get, spellings)), "")


def access(tags: Tags, keys: tuple[str, ...], direction: str = "") -> int | None:
    """Return who may pass, or None if no tag says."""
    values = filter(None, map(str.strip, _stated(tags, keys, direction).split(";")))
    return min(
        (CLOSED if v in _CLOSED else LOCAL if v in _LOCAL else OPEN for v in values), default=None
    )


def _is_too_small(tags: Tags) -> bool:
    """Tell whether a sign shuts out a large car. Limits in feet are left to the driver."""
    limits = (re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?[mt]?", tags.get(key, "")) for key in _CAR)
    return any(
        limit and float(limit[1]) < own for limit, own in zip(limits, _CAR.values(), strict=True)
    )


def passage(tags: Tags, travel: str) -> Passage:
    profile, kind = PROFILES[travel], tags.get("highway", "")
    is_ferry = tags.get("route") == "ferry"
    is_admitted = access(tags, profile.keys if kind == "track" else profile.keys[:-1]) == OPEN
    if is_ferry:
        speed: float = _FERRY_KMH * (is_admitted or travel != "car" or kind in profile.speeds)
    else:
        speed = profile.by_permission.get(kind, 0) * is_admitted or profile.speeds.get(kind, 0)
    if travel == "car":
        is_yard = kind == "service" and _stated(tags, profile.keys) == "private"
        is_barred = (
            is_yard or tags.get("area") == "yes" or tags.get("service") == "emergency_access"
        )
    else:
        is_barred = tags.get("motorroad") == "yes" and not is_admitted
    is_barred |= travel == "car" and _is_too_small(tags)
    if not speed or is_barred or tags.get("impassable") == "yes":
        return Passage()
    speeds, is_local = [], False
    for direction, is_allowed in zip(
        ("forward", "backward"), _directions(tags, travel), strict=True
    ):
        own, right = speed, access(tags, profile.keys, direction)
        limit = speed_limit(tags.get(f"maxspeed:{direction}") or tags.get("maxspeed", ""))
        if limit and travel == "car":
            own = limit * _LIMIT_SHARE
        elif tags.get(travel) == "dismount":
            own = profile.speeds["footway"]
        for key in ("surface", "tracktype", "smoothness"):
            own = min(own, profile.caps.get(tags.get(key, ""), own))
        speeds.append(own * (is_allowed and right != CLOSED))
        is_local |= right == LOCAL
    can_stop = not is_ferry and not kind.startswith("motorway")
    seconds = _seconds(tags.get("duration", "")) * is_ferry
    return Passage(speeds[0], speeds[1], is_local, can_stop, seconds)


def _directions(tags: Tags, travel: str) -> tuple[bool, bool]:
    """Tell whether a way may be used forwards, and whether backwards."""
    value = next(filter(None, (tags.get(f"oneway:{k}") for k in PROFILES[travel].keys[:-1])), None)
    if value is None and travel != "foot":
        is_implied = tags.get("junction") in ("roundabout", "circular")
        value = tags.get("oneway", "yes" * (is_implied or tags.get("highway") == "motorway"))
        lanes = (text for key, text in tags.items() if key.startswith("cycleway"))
        if travel == "bicycle" and any(lane.startswith("opposite") for lane in lanes):
            value = "no"
    return (
        value not in ("-1", "reverse", "reversible"),
        value not in ("yes", "1", "true", "reversible"),
    )


def speed_limit(text: str) -> float:
    """Read a `maxspeed` such as "50", "30 mph" or "DE:urban" as km/h, or else return 0."""
    if number := re.match(r"(?:\w\w:zone:?)?([0-9]{1,3}(?:\.[0-9]+)?)", text):
        return max(float(number[1]), 1.0) * (1.609344 if "mph" in text else 1)
    return _ZONES.get(text.rpartition(":")[2], 0)


def _seconds(text: str) -> float:
    """Read a `duration`, which is minutes, hours:minutes, or hours:minutes:seconds."""
    parts = re.fullmatch(r"(?:([0-9]{1,2}):)?([0-9]{1,3})(?::([0-9]{2}))?", text)
    return (
        sum(int(n) * unit for n, unit in zip(parts.groups("0"), (3600, 60, 1), strict=True))
        if parts
        else 0
    )


def barrier_access(tags: Tags, travel: str) -> int:
    """Return who may pass a node."""
    barrier = tags.get("barrier")
    if barrier is None:
        return OPEN
    if (stated := access(tags, PROFILES[travel].keys)) is not None:
        return stated
    if tags.get("locked") == "yes" or (travel == "car" and _is_too_small(tags)):
        return CLOSED
    if travel == "car":
        is_flat = barrier == "kerb" and tags.get("kerb") != "raised"
        is_open = barrier in _PASSABLE.split() or is_flat or tags.get("bollard") == "rising"
        return OPEN if is_open else CLOSED
    is_narrow = travel == "bicycle" and barrier.endswith(("stile", "kissing_gate"))
    return CLOSED if is_narrow or barrier in _SOLID.split() else OPEN


def waiting_seconds(tags: Tags, travel: str) -> float:
    """Return the time that it takes to pass a node."""
    profile = PROFILES[travel]
    if tags.get("barrier", "").endswith("gate") and not _stated(tags, profile.keys):
        return profile.gate_seconds
    return _SIGNAL_SECONDS * (tags.get("highway") == "traffic_signals")


def turn_restriction(tags: Tags, travel: str) -> str:
    """Return a relation's rule for this traveller, such as "no_left_turn", or else ""."""
    modes = PROFILES[travel].keys[:-1]
    if not set(modes).isdisjoint(each.strip() for each in tags.get("except", "").split(";")):
        return ""
    keys = [f"restriction:{mode}" for mode in modes] + ["restriction"] * (travel != "foot")
    rule = next(filter(None, map(tags.get, keys)), "")
    return "" if rule.endswith("_on_red") else rule
