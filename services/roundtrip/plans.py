"""Validates a room's plan and fills in its defaults, alike for matchmaking and the engine."""

import re
from collections.abc import Mapping

from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.table_pb2 import BotLevel, Plan

SHORTEST_HOLD_MS = 60_000
LONGEST_HOLD_MS = 600_000
SOLO_HOLD_MS = 1_800_000


def complete_plan(info: GameInfo, plan: Plan) -> Plan:
    """The plan with its defaults filled in."""
    check_seats(info, len(plan.occupants))
    players = [each.player.id for each in plan.occupants if each.HasField("player")]
    bots = [each.bot for each in plan.occupants if not each.HasField("player")]
    if not players or not all(players) or len(set(players)) < len(players):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="occupants")
    for level in bots:
        check_level(level)
    return Plan(
        game=info.game,
        options=complete_options(info, plan.options),
        occupants=plan.occupants,
        hold_ms=check_hold(plan.hold_ms) or SHORTEST_HOLD_MS,
        rated=plan.rated,
        public=plan.public,
        listed=plan.listed,
        solo_hold_ms=0 if plan.hold_ms else SOLO_HOLD_MS,
    )


def check_seats(info: GameInfo, seats: int) -> None:
    least, most = info.least_seats, info.most_seats
    if not least <= seats <= most:
        raise Refused(codes.REFUSAL_CODE_BAD_SEAT_COUNT, least=least, most=most)


def check_level(level: BotLevel.ValueType) -> None:
    if level not in BotLevel.values()[1:]:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="level")


def check_hold(hold_ms: int) -> int:
    """0 leaves the hold to the defaults."""
    if hold_ms and not SHORTEST_HOLD_MS <= hold_ms <= LONGEST_HOLD_MS:
        least, most = SHORTEST_HOLD_MS // 1000, LONGEST_HOLD_MS // 1000
        raise Refused(codes.REFUSAL_CODE_BAD_HOLD, least=least, most=most)
    return hold_ms


def asked_hold(plan: Plan) -> int:
    """The `hold_ms` from which a complete plan was made."""
    return 0 if plan.solo_hold_ms else plan.hold_ms


def complete_options(info: GameInfo, given: Mapping[str, str]) -> dict[str, str]:
    known = {option.name: option for option in info.options}
    for name, value in sorted(given.items()):
        if name not in known or not _allows(known[name], value):
            raise Refused(codes.REFUSAL_CODE_BAD_OPTION, option=name[:40])
    return {name: option.default_value for name, option in known.items()} | dict(given)


def _allows(option: GameInfo.Option, value: str) -> bool:
    if option.choices:
        return value in option.choices
    return bool(re.fullmatch(r"[0-9]{1,9}", value)) and option.least <= int(value) <= option.most
