"""What a messenger shows beside a link. Its server knows no reader's language, so both are used."""

from collections.abc import Container
from typing import NamedTuple

from roundtrip.catalogue.i18n import Translator, enum_word, load_templates
from roundtrip.catalogue.results import explain_result
from roundtrip.nicknames import numbered_nickname
from roundtrip.v1.engine_pb2 import FinishedGame
from roundtrip.v1.games_pb2 import Board


class LinkPreview(NamedTuple):
    title: str
    description: str


_SCREENS = {
    "r": LinkPreview("같이 한 판 해요 · Join my game", "누르면 바로 입장해요. Tap to take a seat."),
    "watch": LinkPreview(
        "게임 구경하기 · Watch a game", "지금 진행 중인 판이에요. It is on right now."
    ),
    "replay": LinkPreview(
        "게임 다시 보기 · See a replay", "한 수씩 돌려 봐요. Every move, step by step."
    ),
    "review": LinkPreview(
        "운이었을까요? · Was it luck?", "주사위와 실력을 따져 봐요. The dice and the play."
    ),
}
_DESCRIPTION = "가입 없이 바로 하는 보드게임. Board games with no sign-up."
_TEMPLATES = {language: load_templates(language) for language in ("ko", "en")}


def plain_preview(screen: str, brand_name: str) -> LinkPreview:
    return _SCREENS.get(screen, LinkPreview(brand_name, _DESCRIPTION))


def result_preview(game: FinishedGame, unnamed_ids: Container[str]) -> LinkPreview:
    """The players with those ids appear as numbers."""
    korean, english = (_tell(language, game, unnamed_ids) for language in _TEMPLATES)
    return LinkPreview(
        f"{korean.title} · {english.title}", f"{korean.description} {english.description}"
    )


def _tell(language: str, game: FinishedGame, unnamed_ids: Container[str]) -> LinkPreview:
    def seat_name(seat: int) -> str:
        occupant = game.plan.occupants[seat - 1]
        if not occupant.HasField("player"):
            return i18n.fill(f"bot.{enum_word(occupant, 'bot')}")
        player = occupant.player
        name = numbered_nickname(player.id) if player.id in unnamed_ids else player.nickname
        won_for_leaver = seat in winners and seat in game.lost_seats
        return i18n.fill("result.bot_for", name=name) if won_for_leaver else name

    i18n = Translator(language, _TEMPLATES[language], Board(game=game.plan.game), seat_name)
    winners = [each.seat for each in game.result.standings if each.rank == 1]
    others = [each.seat for each in game.result.standings if each.rank != 1]
    headline = i18n.fill("result.winners" if winners[1:] else "result.winner", winners=winners)
    against = i18n.fill("result.against", others=others) if others else ""
    return LinkPreview(
        f"{i18n.named(game.name)}: {headline}",
        f"{against} {explain_result(i18n, game.result)}".strip(),
    )
