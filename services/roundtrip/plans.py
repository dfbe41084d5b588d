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

BOARD, DEFAULT_BOARD = "board", "default"
"""The option that picks a board, and its default."""


def complete_plan(info: GameInfo, plan: Plan) -> Plan:
    """The plan with its defaults filled in."""
    check_seats(info, len(plan.occupants))
    players = [each.player.id for each in plan.occupants if each.HasField("player")]
    bots = [each.bot for each in plan.occupants if not each.HasField("player")]
    if not players or not all(players) or len(set(players)) < len(players):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="occupants")
    for level in bots:
        check_level(level)
    options = complete_options(info, plan.options)
    if plan.rated:
        check_rated(info, options)
    return Plan(
        game=info.game,
        options=options,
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
    """Every option's value, but for the implicit defaults. Equal rules give equal results.

    So a game by the rule book has the plan that an engine of the first release expects.
    """
    known = {option.name: option for option in info.options}
    defaults = {name: option.default_value for name, option in known.items()}
    for board in info.boards:
        if board.id == given.get(BOARD):
            defaults |= board.defaults
    values = dict(defaults)
    for name, value in sorted(given.items()):
        if name in known:
            values[name] = value if value == defaults[name] else _read(known[name], value)
        elif (name, value) != (BOARD, DEFAULT_BOARD):
            raise Refused(codes.REFUSAL_CODE_BAD_OPTION, option=name[:40])
    return {
        name: value
        for name, value in values.items()
        if value != defaults[name] or not known[name].implicit_default
    }


def check_rated(info: GameInfo, options: Mapping[str, str]) -> None:
    """A game has one rating, which is of its default options. These must be complete."""
    if changed := options.items() - complete_options(info, {}).items():
        raise Refused(codes.REFUSAL_CODE_BAD_OPTION, option=min(changed)[0], reason="rated")


def format_options(info: GameInfo) -> list[str]:
    """Each option with its values, such as `minutes=10..120`."""
    return [
        f"{option.name}={'|'.join(option.choices) or f'{option.least}..{option.most}'}"
        for option in info.options
    ]


def _read(option: GameInfo.Option, value: str) -> str:
    if value in option.choices:
        return value
    is_number = not option.choices and re.fullmatch(r"[0-9]{1,9}", value)
    if is_number and option.least <= int(value) <= option.most:
        return str(int(value))
    raise Refused(codes.REFUSAL_CODE_BAD_OPTION, option=option.name)
