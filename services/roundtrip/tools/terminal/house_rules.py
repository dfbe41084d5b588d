"""What the terminal says of a room's board and options."""

from collections.abc import Iterator, Mapping

from roundtrip.catalogue.i18n import Translator
from roundtrip.plans import BOARD, DEFAULT_BOARD
from roundtrip.v1.games_pb2 import GameInfo


def format_house_rules(
    i18n: Translator, info: GameInfo, options: Mapping[str, str]
) -> Iterator[str]:
    """A phrase for the board if it has a name, and for each option that the host has changed."""
    board_id = options.get(BOARD, DEFAULT_BOARD)
    name = next((i18n.named(each.name) for each in info.boards if each.id == board_id), "")
    if name or board_id != DEFAULT_BOARD:
        yield f"{i18n.fill('option.board')}: {name or board_id}"
    for option in info.options:
        value = options.get(option.name)
        is_changed = value and (option.implicit_default or value != option.default_value)
        is_in_effect = option.only_if.items() <= options.items()
        if is_changed and is_in_effect and option.name != BOARD:
            key = i18n.first(f"{info.game}.option.{option.name}", f"option.{option.name}")
            form = i18n.first(f"{key}.{value}", f"{key}.value")
            shown = i18n.fill(form, value=value) if form else value
            yield f"{i18n.fill(key) if key else option.name}: {shown}"
