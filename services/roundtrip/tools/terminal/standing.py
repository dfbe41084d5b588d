"""What the terminal says of a player's sanctions and of the operator's announcement."""

from collections.abc import Iterator

from roundtrip.catalogue.i18n import Translator
from roundtrip.v1.conduct_pb2 import SanctionKind, Standing


def format_standing(i18n: Translator, standing: Standing) -> Iterator[str]:
    announcement = standing.announcement
    notices = [announcement.notice_en, announcement.notice_ko]
    if notice := next(filter(None, reversed(notices) if i18n.language == "ko" else notices), ""):
        yield i18n.fill("terminal.notice", notice=notice)
    if announcement.maintenance:
        yield i18n.fill("terminal.maintenance")
    for sanction in standing.sanctions:
        if not sanction.acknowledged and sanction.kind in SanctionKind.values():
            kind = SanctionKind.Name(sanction.kind).removeprefix("SANCTION_KIND_").lower()
            yield i18n.fill(f"terminal.sanction.{kind}", reason=sanction.reason)
