"""Games with the longest time to choose, so that no prompt runs out on a slow machine.

A test that is about the time running out starts its game without these.
"""

from roundtrip.v1.matchmaking_pb2 import LobbyRules

_SECONDS = "300"


def unhurried(game, options=None, **rules):
    return LobbyRules(game=game, options={"choice_seconds": _SECONDS, **(options or {})}, **rules)


async def start_unhurried(user):
    """As the host of the lobby that the browser shows."""
    await user.page.get_by_label(user.texts["option.choice_seconds"]).select_option(_SECONDS)
    await user.press("lobby.start")
