"""`roundtrip admin`."""

from roundtrip.cli.admin import (
    access,
    announcements,
    backend,
    games,
    players,
    privacy,
    ratings,
    reports,
    rooms,
    sanctions,
    stats,
    webhooks,
)
from roundtrip.cli.admin.command import group

admin = group(
    """Support, statistics and moderation, through the admin service.

    On this machine, name the folder of a running `roundtrip up` with --data. Otherwise give
    --server, and a key with --key-file or in ROUNDTRIP_ADMIN_KEY. These options and --json may
    come before or after a subcommand.
    """
)
players.commands.add_typer(sanctions.commands)
players.commands.add_typer(privacy.commands)
games.commands.add_typer(ratings.games)
admin.add_typer(players.commands, name="players")
admin.add_typer(games.commands, name="games")
admin.add_typer(rooms.commands, name="rooms")
admin.add_typer(reports.commands, name="reports")
admin.add_typer(ratings.farms, name="farms")
admin.add_typer(ratings.leaderboard, name="leaderboard")
admin.add_typer(announcements.notice, name="notice")
admin.add_typer(announcements.commands)
admin.add_typer(access.credentials, name="credentials")
admin.add_typer(webhooks.commands, name="webhooks")
admin.add_typer(backend.commands)
admin.add_typer(stats.commands)
admin.add_typer(access.commands)
