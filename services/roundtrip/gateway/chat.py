"""A room's chat, from its lobby to its result. It never passes through the engine."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from roundtrip.gateway.links import mask_links
from roundtrip.gateway.roster import Roster
from roundtrip.gateway.session import Session
from roundtrip.ids import check_id
from roundtrip.nicknames import told_apart, without_number
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.work_queue import WorkQueue
from roundtrip.text import clean_text
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import ChatLine, Emoticon, PlayResponse, Say
from roundtrip.v1.table_pb2 import Player
from roundtrip.words.word_list import WordList

_READS_AT_ONCE = 4


class ChatLog(Protocol):
    async def append(self, room_id: str, line: ChatLine) -> None:
        """Stores the line, and has every gateway receive it."""

    async def recent(self, room_id: str) -> list[ChatLine]: ...


class Chat:
    def __init__(
        self,
        log: ChatLog,
        tasks: Tasks,
        restrictions: Restrictions,
        words: WordList,
        most_length: int,
        may_read: Callable[[], bool] = lambda: True,
    ) -> None:
        """Earlier lines wait for `may_read`, since the game matters more than they do."""
        self._log = log
        self._tasks = tasks
        self._restrictions = restrictions
        self._words = words
        self._most_length = most_length
        self._may_read = may_read
        self._members: dict[str, list[Session]] = {}
        self._behind: dict[str, list[Session]] = {}
        """By room, those who have yet to be sent its earlier lines. One read serves them all."""
        self._reads = WorkQueue(tasks, _READS_AT_ONCE, self._catch_up)

    def join(self, session: Session, room_id: str) -> None:
        """An empty id joins none."""
        if room_id == session.chat_id:
            return
        if members := self._members.get(session.chat_id):
            members.remove(session)
            if session in (behind := self._behind.get(session.chat_id, [])):
                behind.remove(session)
            if not members:
                del self._members[session.chat_id]
        session.chat_id = room_id
        if room_id:
            self._members.setdefault(room_id, []).append(session)
            self._behind.setdefault(room_id, []).append(session)
            self._reads.add(room_id)

    def catch_up_all(self) -> None:
        """Lines may have been said while this gateway was cut off."""
        for room_id, members in self._members.items():
            self._behind[room_id] = list(members)
            self._reads.add(room_id)

    def say(self, session: Session, say: Say) -> None:
        if not session.chat_id:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        said, roster = Say(id=check_id(say.id, "id")), session.roster_of(session.chat_id)
        if not say.HasField("emoticon"):
            text = clean_text(say.text, "text", self._most_length)
            said.text = self._words.mask(
                text if roster and not roster.is_public else mask_links(text)
            )
        elif say.emoticon in Emoticon.values()[1:]:
            said.emoticon = say.emoticon
        else:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="emoticon")
        nickname = self._nickname_at(roster, session.player_id) or session.nickname
        line = ChatLine(player=Player(id=session.player_id, nickname=nickname), say=said)
        self._tasks.spawn(self._append(session, session.chat_id, line))

    def on_line(self, room_id: str, line: ChatLine) -> None:
        for session in self._members.get(room_id, ()):
            self._send(session, room_id, [line])

    def _send(self, session: Session, room_id: str, lines: list[ChatLine]) -> None:
        blocks = partial(self._restrictions.blocks, session.player_id)
        shown = [line for line in lines if not blocks(line.player.id)]
        if shown:
            session.send(PlayResponse(chat=PlayResponse.Chat(room_id=room_id, lines=shown)))

    def _update(self, line: ChatLine, roster: Roster | None) -> None:
        """Since an earlier line was said, its lobby may have been listed or its player renamed."""
        line.player.nickname = self._nickname_at(roster, line.player.id) or line.player.nickname
        if roster and roster.is_public and line.say.text:
            line.say.text = mask_links(line.say.text)

    def _nickname_at(self, roster: Roster | None, player_id: str) -> str:
        """A player who is renamed in mid-game cannot take the name of another at the table."""
        nicknames = roster.nicknames if roster else {}
        seated = nicknames.get(player_id, "")
        renamed = self._restrictions.get(player_id).rename.nickname
        if renamed in ("", without_number(seated)):
            return seated
        others = (nickname for other, nickname in nicknames.items() if other != player_id)
        return told_apart([*others, renamed])[-1]

    async def _append(self, session: Session, room_id: str, line: ChatLine) -> None:
        try:
            await self._log.append(room_id, line)
        except StoreUnavailable:
            session.refuse(codes.Refusal(code=codes.REFUSAL_CODE_UNAVAILABLE))

    async def _catch_up(self, room_id: str) -> None:
        waiting = list(self._behind.get(room_id, ()))
        if waiting and not self._may_read():
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        lines = await self._log.recent(room_id) if waiting else []
        # Those who joined during the read may have missed a line, and get a read of their own.
        behind = self._behind.pop(room_id, [])
        if later := [session for session in behind if session not in waiting]:
            self._behind[room_id] = later
        readers = [session for session in behind if session in waiting]
        roster = next(filter(None, (each.roster_of(room_id) for each in readers)), None)
        for line in lines:
            self._update(line, roster)
        for session in readers:
            self._send(session, room_id, lines)
