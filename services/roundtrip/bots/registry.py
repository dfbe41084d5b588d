"""Every game's bots, by the game's name."""

from collections.abc import Callable, Mapping

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.bot import Levels
from roundtrip.bots.highway.adviser import HighwayAdviser
from roundtrip.bots.highway.easy import EasyHighway
from roundtrip.bots.highway.hard import HardHighway
from roundtrip.bots.highway.normal import NormalHighway
from roundtrip.bots.travel.adviser import TravelAdviser
from roundtrip.bots.travel.easy import EasyTravel
from roundtrip.bots.travel.hard import HardTravel
from roundtrip.bots.travel.normal import NormalTravel
from roundtrip.v1.games_pb2 import Board

LEVELS: Mapping[str, Levels] = {
    "travel": Levels(EasyTravel, NormalTravel, HardTravel),
    "highway": Levels(EasyHighway, NormalHighway, HardHighway),
}
ADVISERS: Mapping[str, Callable[[Board], Adviser]] = {
    "travel": TravelAdviser,
    "highway": HighwayAdviser,
}
"""A game that is not listed gets no advice in its reviews."""
