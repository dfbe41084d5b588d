"""What the player asked for on the command line, and finding that game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from roundtrip.catalogue.i18n import Translator
from roundtrip.client import Client, Refused
from roundtrip.plans import format_options
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_OPTION, REFUSAL_CODE_NO_SUCH_GAME
from roundtrip.v1.table_pb2 import BotLevel

LEVELS = {name.removeprefix("BOT_LEVEL_").lower(): level for name, level in BotLevel.items()[1:]}


@dataclass(frozen=True)
class PlayOptions:
    server: str
    language: str
    name: str
    token: str
    game: str
    game_options: Mapping[str, str]
    seats: int
    bots: int
    level: BotLevel.ValueType
    join: str
    watch: str
    quick: bool
    auto: bool
    save: Path | None

    @property
    def asks_for_a_game(self) -> bool:
        return any((self.game, self.game_options, self.seats, self.bots, self.join, self.quick))


async def find_game(client: Client, options: PlayOptions, i18n: Translator) -> None:
    """Joins, queues or opens a room. Raises Refused, with a note of what would have done."""
    if options.join:
        await client.join_lobby(options.join)
        return
    game = _pick(await client.list_games(), options.game, i18n)
    if options.quick:
        await client.join_queue(game.game, options.seats or game.most_seats)
        return
    # With nobody there to say `start`, the game begins when the table is full.
    seats = options.seats or (game.least_seats if options.auto and not options.bots else 0)
    rules = LobbyRules(game=game.game, seats=seats, options=options.game_options)
    is_full = options.bots > 0 and seats <= options.bots + 1
    try:
        await client.create_lobby(rules, [options.level] * options.bots, start=is_full)
    except Refused as refused:
        if refused.code == REFUSAL_CODE_BAD_OPTION:
            listed = format_options(game)
            key = "terminal.options" if listed else "terminal.no_options"
            refused.add_note(i18n.fill(key, options=listed))
        raise


def _pick(games: Sequence[GameInfo], wanted: str, i18n: Translator) -> GameInfo:
    for game in games:
        if wanted.casefold() in ("", game.game, game.name.en.casefold(), game.name.ko):
            return game
    refused = Refused(REFUSAL_CODE_NO_SUCH_GAME)
    refused.add_note(i18n.fill("terminal.games", games=[game.game for game in games]))
    raise refused
