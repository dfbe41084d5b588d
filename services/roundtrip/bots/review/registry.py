"""The games that can be reviewed, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from roundtrip.bots.review.highway_state import HighwayReader
from roundtrip.bots.review.state_reader import StateReader
from roundtrip.bots.review.travel_state import TravelReader
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.games_state_pb2 import GameState


@dataclass(frozen=True)
class Model:
    reader: Callable[[Board, GameState], StateReader]


MODELS: Mapping[str, Model] = {
    "travel": Model(TravelReader),
    "highway": Model(HighwayReader),
}
