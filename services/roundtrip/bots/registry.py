"""Every game's bots, by the game's name."""

from collections.abc import Mapping

from roundtrip.bots.bot import Levels
from roundtrip.bots.highway.easy import EasyHighway
from roundtrip.bots.highway.hard import HardHighway
from roundtrip.bots.highway.normal import NormalHighway
from roundtrip.bots.travel.easy import EasyTravel
from roundtrip.bots.travel.hard import HardTravel
from roundtrip.bots.travel.normal import NormalTravel

LEVELS: Mapping[str, Levels] = {
    "travel": Levels(EasyTravel, NormalTravel, HardTravel),
    "highway": Levels(EasyHighway, NormalHighway, HardHighway),
}
