"""Short seeded games to review."""

from functools import cache

from roundtrip.tools.review import self_play

LEVELS = ("hard", "easy", "normal", "easy")
SHORT = {"travel": {"minutes": "5"}, "highway": {"minutes": "10"}}


def table(name, seats=2):
    """The game, and a bot for each seat."""
    return self_play.built_in(name), [self_play.bot_of(name, level) for level in LEVELS[:seats]]


@cache
def _played(name, seats, seed, options):
    return self_play.replay_of(*table(name, seats), seed, SHORT[name] | dict(options))


def played(name, seats=2, seed="1", **options):
    """A replay that the caller may change."""
    replay = _played(name, seats, seed, tuple(options.items()))
    return type(replay).FromString(replay.SerializeToString())
