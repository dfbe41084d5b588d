"""Every game's bots, by the game's name."""

from collections.abc import Mapping

from roundtrip.bots.bot import Levels
from roundtrip.bots.travel.normal import NormalTravel

LEVELS: Mapping[str, Levels] = {
    "travel": Levels(NormalTravel, NormalTravel, NormalTravel),
}
