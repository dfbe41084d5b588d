"""The games that can be reviewed, by name."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from roundtrip.bots.review import highway_features, travel_features
from roundtrip.bots.review.features import Features
from roundtrip.bots.review.highway_state import HighwayReader
from roundtrip.bots.review.ledgers import HighwayLedger, Ledger, TravelLedger
from roundtrip.bots.review.state_reader import StateReader
from roundtrip.bots.review.travel_state import TravelReader
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.games_state_pb2 import GameState


@dataclass(frozen=True)
class Model:
    reader: Callable[[Board, GameState], StateReader]
    ledger: Callable[[Board, GameState], Ledger]
    features: Callable[[Board, GameState], Features[Any]]
    dice_class: Callable[[str, int, int], Hashable]
    """Takes the prompt's kind and two dice. Rolls of one class must have the same effect."""


MODELS: Mapping[str, Model] = {
    "travel": Model(
        TravelReader, TravelLedger, travel_features.TravelFeatures, travel_features.dice_class
    ),
    "highway": Model(
        HighwayReader, HighwayLedger, highway_features.HighwayFeatures, highway_features.dice_class
    ),
}
