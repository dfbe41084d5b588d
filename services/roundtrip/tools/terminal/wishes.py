"""What the player asked for on the command line, and finding that game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from roundtrip.catalogue.words import Words
from roundtrip.client import Client, Refused
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_OPTION, REFUSAL_CODE_NO_SUCH_GAME
from roundtrip.v1.table_pb2 import BotLevel

LEVELS = {name.removeprefix("BOT_LEVEL_").lower(): level for name, level in BotLevel.items()[1:]}


@dataclass(frozen=True)
class Wishes:
    server: str
    language: str
    name: str
    token: str
    game: str
    options: Mapping[str, str]
    seats: int
    bots: int
    level: BotLevel.ValueType
    join: str
    watch: str
    quick: bool
    auto: bool
    save: Path | None

    @property
    def asks_for_a_table(self) -> bool:
        return any((self.game, self.options, self.seats, self.bots, self.join, self.quick))


async def find_game(client: Client, wishes: Wishes, words: Words) -> None:
    """Joins, queues or opens a room. Raises Refused, with a note of what would have done."""
    if wishes.join:
        await client.join_lobby(wishes.join)
        return
    game = _pick(await client.list_games(), wishes.game, words)
    if wishes.quick:
        await client.join_queue(game.game, wishes.seats or game.most_seats)
        return
    # With nobody there to say `start`, the game begins when the table is full.
    seats = wishes.seats or (game.least_seats if wishes.auto and not wishes.bots else 0)
    rules = LobbyRules(game=game.game, seats=seats, options=wishes.options)
    is_full = wishes.bots > 0 and seats <= wishes.bots + 1
    try:
        await client.create_lobby(rules, [wishes.level] * wishes.bots, start=is_full)
    except Refused as refused:
        if refused.code == REFUSAL_CODE_BAD_OPTION:
            options = [_tell_option(option) for option in game.options]
            key = "terminal.options" if options else "terminal.no_options"
            refused.add_note(words.fill(key, options=options))
        raise


def _pick(games: Sequence[GameInfo], wanted: str, words: Words) -> GameInfo:
    for game in games:
        if wanted.casefold() in ("", game.game, game.name.en.casefold(), game.name.ko):
            return game
    refused = Refused(REFUSAL_CODE_NO_SUCH_GAME)
    refused.add_note(words.fill("terminal.games", games=[game.game for game in games]))
    raise refused


def _tell_option(option: GameInfo.Option) -> str:
    return f"{option.name}={'|'.join(option.choices) or f'{option.least}..{option.most}'}"
