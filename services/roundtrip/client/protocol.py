"""The client's side of the Play stream, with no I/O.

Its user sends `hello()` first on every stream, passes each response to `receive`, and after each
call sends what `requests_to_send` returns. A command that was sent on a stream that broke may or
may not have been applied, so it is sent again with the same id, and acts once. So is a chat line.
"""

from dataclasses import dataclass

from roundtrip.client.state import State
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import ChatLine, PlayRequest, PlayResponse, Say
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TOKEN, REFUSAL_CODE_TOO_MANY, Refusal
from roundtrip.v1.table_pb2 import Answer, Command, Update

MOST_UNANSWERED = 256


@dataclass(slots=True)
class Submission:
    command: Command
    is_kept: bool
    answer: Answer | None = None
    is_sent: bool = False
    submitters: int = 0
    may_have_acted: bool = False
    """It was sent on a stream that broke."""


@dataclass(slots=True)
class PendingLine:
    say: Say
    answer: ChatLine | Refusal | None = None
    is_sent: bool = False


def new_command(kind: Command, seen: Update) -> Command:
    """Completes a command with a new id, and the room, number and prompt of `seen`."""
    prompt = seen.table.prompt.id
    command = Command(id=new_id(), room_id=seen.room_id, seen=seen.number, prompt=prompt)
    command.MergeFrom(kind)
    return command


class ClientProtocol:
    def __init__(self, room_id: str = "") -> None:
        self.state = State(room_id)
        self.unanswered: dict[str, Submission] = {}
        self.line: PendingLine | None = None
        """One at a time, since a refusal does not say which line it answers."""
        self._requested_room_id = ""
        self._must_follow = False
        self._has_update = False
        """On this stream. Until then the gateway may not be following the room."""
        self._has_place = False
        """On this stream. Until then the gateway does not know the player's table."""
        self._awaits_seat = False
        """A call has seated the player, and the stream has yet to say so."""

    def hello(self, token: str, *, pings: bool = False) -> PlayRequest:
        """Opens a stream, or renews its token. `pings` promises a message every 3 s."""
        self._requested_room_id, self._must_follow = self.state.room_id, False
        hello = PlayRequest.Hello(token=token, room_id=self.state.room_id, pings=pings)
        return PlayRequest(hello=hello)

    def follow(self, room_id: str) -> None:
        self.state.follow(room_id)
        self._must_follow = True

    def expect(self, place: Place) -> None:
        """A call has answered with the player's place, which the stream may give only later."""
        self.state.expect(place)
        self._awaits_seat = _is_seated(place) and not _is_seated(self.state.place)

    def submit(self, command: Command, is_kept: bool = False) -> Submission:
        """With `is_kept`, the replay notes the command's id if it is applied."""
        if len(self.unanswered) >= MOST_UNANSWERED:
            raise Refused(REFUSAL_CODE_TOO_MANY, limit="commands", most=MOST_UNANSWERED)
        submission = self.unanswered.setdefault(command.id, Submission(command, is_kept))
        submission.submitters += 1
        return submission

    def cancel(self, submission: Submission) -> None:
        """A command that nobody waits for is not sent again."""
        submission.submitters -= 1
        if not submission.submitters and not submission.answer:
            del self.unanswered[submission.command.id]

    def receive(self, response: PlayResponse) -> bool:
        """False for a duplicate or an outdated update, which its user should ignore."""
        state = self.state
        player_id = state.welcome.player.id
        if not state.apply(response):
            return False
        if response.HasField("place"):
            self._has_place = True
            self._awaits_seat &= not _is_seated(response.place)
        match response.WhichOneof("kind"):
            case "update":
                self._has_update = True
            case "answer":
                self._on_answer(response.answer)
            case "chat" if self.line:
                if said := state.chat.get((player_id, self.line.say.id)):
                    self._answer_line(said)
            case "refusal" if self.line and self.line.is_sent:
                self._answer_line(response.refusal)
            case "goodbye":
                self._has_update = self._has_place = self._awaits_seat = False
                if self.line:
                    self.line.is_sent = False
                for submission in self.unanswered.values():
                    submission.may_have_acted |= submission.is_sent
                    submission.is_sent = False
            case "welcome":
                self._must_follow |= self._requested_room_id != state.room_id
                if player_id not in ("", response.welcome.player.id):
                    self._refuse_unanswered()
            # A game that began during an outage is not one that this stream saw start.
            case "place" if self._requested_room_id:
                self._must_follow |= state.room_id not in ("", self._requested_room_id)
        return True

    def connection_lost(self) -> None:
        self.receive(PlayResponse(goodbye=Refusal()))

    def requests_to_send(self) -> list[PlayRequest]:
        if not self.state.connected:
            return []
        room_id, requests = self.state.room_id, []
        if self._must_follow:
            self._requested_room_id, self._must_follow = room_id, False
            requests.append(PlayRequest(follow=PlayRequest.Follow(room_id=room_id)))
        for each in self.unanswered.values():
            if not each.is_sent and (self._has_update or each.command.room_id != room_id):
                each.is_sent = True
                requests.append(PlayRequest(command=each.command))
        if self.line and not self.line.is_sent and self._has_place and not self._awaits_seat:
            self.line.is_sent = True
            requests.append(PlayRequest(say=self.line.say))
        return requests

    def _refuse_unanswered(self) -> None:
        """One player's commands and lines are never sent as another."""
        refusal = Refusal(code=REFUSAL_CODE_BAD_TOKEN)
        for command_id in list(self.unanswered):
            self._on_answer(Answer(command_id=command_id, refusal=refusal))
        self._answer_line(refusal)

    def _answer_line(self, answer: ChatLine | Refusal) -> None:
        if self.line:
            self.line.answer, self.line = answer, None

    def _on_answer(self, answer: Answer) -> None:
        if submission := self.unanswered.pop(answer.command_id, None):
            submission.answer = answer
            kept = submission.is_kept and self.state.kept.get(submission.command.room_id)
            if kept and answer.HasField("update"):
                kept.command_ids.append(answer.command_id)


def _is_seated(place: Place | None) -> bool:
    return place is not None and place.WhichOneof("kind") in ("lobby", "room")
