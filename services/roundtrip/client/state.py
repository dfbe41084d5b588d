"""What a client knows from its stream. No I/O."""

from roundtrip.v1.conduct_pb2 import Standing
from roundtrip.v1.gateway_pb2 import ChatLine, PlayResponse
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_OVER, Update

MOST_CHAT_LINES = 500
MOST_KEPT_ROOMS = 8


def has_ended(update: Update) -> bool:
    return update.table.phase in (PHASE_OVER, PHASE_CLOSED)


class State:
    def __init__(self, room_id: str) -> None:
        self.connected = False
        self.welcome = PlayResponse.Welcome()
        self.standing = Standing()
        """The player's sanctions, and the operator's announcement."""
        self.place: Place | None = None
        self.room_id = room_id
        """The room that is followed."""
        self.update: Update | None = None
        """The followed room's latest."""
        self.stalled = False
        self.unfollowed: PlayResponse.Unfollowed | None = None
        """Why the room that was followed no longer is."""
        self.chat: dict[tuple[str, str], ChatLine] = {}
        """Oldest first, by the ids of the player and the line."""
        self.kept: dict[str, Replay.Kept] = {}
        """What a replay needs of the latest rooms, by their ids."""
        self._left_room_id = ""

    def follow(self, room_id: str) -> None:
        # Updates of the room before may still be on their way.
        self._left_room_id = self.room_id if self.room_id != room_id else ""
        self.room_id, self.update, self.stalled, self.unfollowed = room_id, None, False, None

    def expect(self, place: Place) -> None:
        """A call gave a place before the stream did, so waits are no longer for a lost room."""
        room_id = place.room.room_id or place.lobby.room_id
        if self.unfollowed and place.WhichOneof("kind") and room_id != self.unfollowed.room_id:
            self.unfollowed = None

    def apply(self, message: PlayResponse) -> bool:
        """Drops from the message what was received before, and says if any of it is left."""
        match message.WhichOneof("kind"):
            case "update":
                return self._on_update(message.update)
            case "chat":
                return self._on_chat(message.chat)
            case "place":
                self._on_place(message.place)
            case "welcome":
                self.connected, self.welcome = True, message.welcome
                self.standing = message.welcome.standing
            case "standing":
                self.standing = message.standing
            case "goodbye":
                self.connected, self._left_room_id = False, ""
            case "stalled":
                self.stalled |= message.stalled.room_id == self.room_id
            case "unfollowed" if message.unfollowed.room_id == self.room_id:
                self.room_id, self.stalled, self.unfollowed = "", False, message.unfollowed
        return True

    hear = apply
    """Its released name."""

    def _on_place(self, place: Place) -> None:
        seated = place.room.room_id
        is_new = seated != self.place.room.room_id if self.place else not self.room_id
        if seated and is_new and seated != self.room_id:
            self.follow(seated)
        self.place = place

    def _on_update(self, update: Update) -> bool:
        if update.room_id == self._left_room_id:
            return False
        last = self.update
        if last and last.room_id == update.room_id:
            # A snapshot may go back, after a power cut or when an older store is restored.
            if update.number <= last.number and not update.snapshot:
                return False
        elif update.room_id not in self.kept:
            self.kept[update.room_id] = Replay.Kept(
                seat=update.own.seat, commitment=update.table.setup.commitment
            )
            if len(self.kept) > MOST_KEPT_ROOMS:
                del self.kept[next(iter(self.kept))]
        self.room_id, self.update = update.room_id, update
        self.stalled, self.unfollowed = False, None
        return True

    def _on_chat(self, chat: PlayResponse.Chat) -> bool:
        repeats = []
        for index, line in enumerate(chat.lines):
            if (key := (line.player.id, line.say.id)) in self.chat:
                repeats.append(index)
            else:
                self.chat[key] = line
        for index in reversed(repeats):
            del chat.lines[index]
        while len(self.chat) > MOST_CHAT_LINES:
            del self.chat[next(iter(self.chat))]
        return bool(chat.lines)
