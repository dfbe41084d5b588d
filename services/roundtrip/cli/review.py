"""`roundtrip review`."""

import json
from dataclasses import replace
from typing import Annotated, NoReturn

import typer

from roundtrip.bots.review import analysis
from roundtrip.bots.review.boards import checked_game
from roundtrip.bots.review.errors import Unreviewable
from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.cli.language import LanguageFlag, choose_language
from roundtrip.cli.verify import ReplayFile
from roundtrip.tools.review.report import format_review, format_unreviewable, review_fields
from roundtrip.tools.screen import note, show
from roundtrip.tools.terminal.formatting import for_room
from roundtrip.tools.verify.check import check
from roundtrip.tools.verify.file import MOST_BYTES, read_replay
from roundtrip.tools.verify.verdict import Fault, format_fault


def review(
    file: ReplayFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    language: LanguageFlag = "",
) -> None:
    """Say what the dice and the play were worth in a saved replay.

    Exits with 1 if the replay is damaged or altered, or if its game has no result.
    """
    language = choose_language(language)
    i18n = Translator(language, load_templates(language))
    try:
        replay = read_replay(file.read(MOST_BYTES + 1))
        i18n = replace(i18n, board=replay.board)
        check(replay)
        made = analysis.review(replay)
    except Fault as fault:
        _refuse(format_fault(fault, i18n))
    except Unreviewable as error:
        _refuse(format_unreviewable(error, i18n))
    if as_json:
        print(json.dumps(review_fields(made)))
        return
    plan = replay.updates[0].table.setup.plan
    i18n = for_room(i18n, checked_game(replay.board).board, plan, made.room_id)
    for line in format_review(made, i18n):
        show(line)


def _refuse(why: str) -> NoReturn:
    note(why)
    raise typer.Exit(1)
