"""How a game ended, in words."""

from roundtrip.catalogue.i18n import Translator, enum_word
from roundtrip.v1.table_pb2 import Result


def explain_result(i18n: Translator, result: Result) -> str:
    """Why it ended, and what put the winner ahead."""
    first, second = result.standings[:2]
    values = {"winner": first.seat, "second": second.seat, "lead": first.worth - second.worth}
    keys = (f"result.{enum_word(result, 'reason')}", f"result.why.{enum_word(second, 'margin')}")
    return " ".join(i18n.fill_for_game(key, values) for key in keys).strip()
