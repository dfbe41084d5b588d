"""The client's side of the Play stream, with no I/O.

Its user sends `hello()` first on every stream, passes each response to `receive`, and after each
call sends what `requests_to_send` returns. A command that was sent on a stream that broke may or
may not have been applied, so it is sent again with the same id, and acts once.
"""

from dataclasses import dataclass

from roundtrip.client.state import State
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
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
        self._requested_room_id = ""
        self._must_follow = False
        self._has_update = False
        """On this stream. Until then the gateway may not be following the room."""

    def hello(self, token: str, *, pings: bool = False) -> PlayRequest:
        """Opens a stream, or renews its token. `pings` promises a message every 3 s."""
        self._requested_room_id, self._must_follow = self.state.room_id, False
        hello = PlayRequest.Hello(token=token, room_id=self.state.room_id, pings=pings)
        return PlayRequest(hello=hello)

    def follow(self, room_id: str) -> None:
        self.state.follow(room_id)
        self._must_follow = True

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
        match response.WhichOneof("kind"):
            case "update":
                self._has_update = True
            case "answer":
                self._on_answer(response.answer)
            case "goodbye":
                self._has_update = False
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
        return requests

    def _refuse_unanswered(self) -> None:
        """One player's commands are never sent as another."""
        refusal = Refusal(code=REFUSAL_CODE_BAD_TOKEN)
        for command_id in list(self.unanswered):
            self._on_answer(Answer(command_id=command_id, refusal=refusal))

    def _on_answer(self, answer: Answer) -> None:
        if submission := self.unanswered.pop(answer.command_id, None):
            submission.answer = answer
            kept = submission.is_kept and self.state.kept.get(submission.command.room_id)
            if kept and answer.HasField("update"):
                kept.command_ids.append(answer.command_id)
