"""The fitted numbers of the chance function, as `roundtrip fit-review` writes them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("fitted")
CASH_FACTOR = 4
"""The fit's games start with the board's cash, times or divided by at most this."""


@dataclass(frozen=True)
class Weights:
    columns: Mapping[str, Sequence[float]]
    """For each feature, a weight for each term of the context."""
    play_margins: Mapping[int, float]
    """By the number of seats."""

    def to_json(self) -> str:
        """With a line for each feature."""
        lines = ",\n".join(f'    "{name}": {list(row)}' for name, row in self.columns.items())
        margins = json.dumps(self.play_margins)
        return f'{{\n  "play_margins": {margins},\n  "columns": {{\n{lines}\n  }}\n}}\n'


@cache
def fitted_weights(name: str) -> Weights:
    fields = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    margins = {int(seats): margin for seats, margin in fields["play_margins"].items()}
    return Weights(fields["columns"], margins)
