"""Ratings under honest players and cheats: `python -m benchmarks.ratings`.

It exits 1 if cheating lifts anybody into the top tenth, or if 2% or more of either game's honest
games are taken for thrown.
"""

import argparse
import statistics
import sys
from random import Random

from benchmarks.ratings.games import honest_game
from benchmarks.ratings.season import CHEATS, GAME, Report, Season, is_taken_for_thrown
from rich.console import Console
from rich.table import Table

from roundtrip.games.registry import GAMES, load_game

MOST_TAKEN_FOR_THROWN = 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=500, help="honest games of each kind")
    parser.add_argument("--players", type=int, default=300, help="honest players")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--cheats", type=int, default=4, help="players who cheat in each way")
    flags, console = parser.parse_args(), Console()
    if min(flags.games, flags.players) < 20 or min(flags.days, flags.cheats) < 1:
        parser.error("it needs at least 20 games, 20 players, a day and a cheat")

    table = Table("Honest games", "Played", "Trades", "Taken for thrown", box=None)
    honest, is_fair = {}, True
    for name in GAMES:
        game, random = load_game(name), Random(flags.seed)
        played = [honest_game(game, random) for _ in range(flags.games)]
        honest[name] = [outcome for outcome, _ in played]
        share = statistics.mean(map(is_taken_for_thrown, honest[name]))
        is_fair &= share < MOST_TAKEN_FOR_THROWN
        table.add_row(name, str(len(played)), str(sum(n for _, n in played)), f"{share:.1%}")
    console.print(table, "")

    sizes = flags.players, flags.days, flags.cheats
    report = Season(load_game(GAME), honest[GAME], *sizes, flags.seed).run()
    console.print(_cheats_table(report), "")
    lifted = report.lifted_to_the_top_tenth()
    console.print(f"Rank correlation with the honest players' strength: {report.correlation:.2f}")
    console.print(f"Honest ratings that are not provisional: {report.established:.0%}")
    console.print(f"Cheats lifted into the top tenth of {report.players}: {len(lifted)}")
    return int(bool(lifted) or not is_fair)


def _cheats_table(report: Report) -> Table:
    table = Table("Cheat", "Each one's gain", "Best rank", "If honest", box=None)
    for kind in CHEATS:
        cheats = [each for each in report.cheats if each.kind == kind]
        best = min(cheats, key=lambda each: each.rank)
        gains = " ".join(f"{each.gain:+}" for each in cheats)
        table.add_row(kind, gains, str(best.rank), str(best.honest_rank))
    return table


if __name__ == "__main__":
    sys.exit(main())
