import { AdminService, type ListLiveRoomsResponse_Room } from "#v1/admin";
import { change } from "../api";
import { count, duration } from "../format";
import { mayCall } from "../operator";
import { parameter } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { Filters, TextFilter } from "../ui/filters";
import { FormButton } from "../ui/form";
import { MAX_ROWS, Pager, pageOf } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag, type Tone } from "../ui/screen";
import { gamePath, OccupantLink } from "../ui/values";
import { gameTitle } from "./list";

const POLL_MS = 10_000;
const TONES: Record<string, Tone> = {
  lobby: "info",
  running: "good",
  paused: "caution",
  broken: "bad",
  unreadable: "bad",
};
const UNCLOSABLE_STATES = ["lobby", "over", "closed"];
const { closeLiveRoom, listLiveRooms } = AdminService.method;

export function LiveRooms() {
  const request = { text: parameter("q"), limit: MAX_ROWS };
  const query = useQuery(listLiveRooms, request, { pollMs: POLL_MS });
  return (
    <Screen
      title={text("rooms")}
      tags={query.value && <Tag tone="info">{count(query.value.total)}</Tag>}
      lead={text("rooms.lead")}
    >
      <Filters>
        <TextFilter name="q" label={text("rooms.find")} />
      </Filters>
      <Panel>
        <Loaded query={query}>
          {({ rooms, total }) => {
            const { rows, next } = pageOf(rooms);
            return (
              <>
                <RoomTable rooms={rows} />
                {!next && total > rooms.length && <p>{text("narrow", { count: MAX_ROWS })}</p>}
                <Pager next={next} />
              </>
            );
          }}
        </Loaded>
      </Panel>
    </Screen>
  );
}

function RoomTable({ rooms }: { rooms: ListLiveRoomsResponse_Room[] }) {
  return (
    <DataTable
      rows={rooms}
      keyOf={(room) => room.roomId || `${rooms.indexOf(room)}`}
      empty={text("rooms.empty")}
      columns={[
        {
          title: text("game"),
          cell: (room) => {
            const title = <b class="one-line">{gameTitle(room) || room.roomId}</b>;
            return room.state === "lobby" ? title : <a href={gamePath(room.roomId)}>{title}</a>;
          },
        },
        {
          title: text("state"),
          cell: ({ state }) => <Tag tone={TONES[state]}>{nameOf("room", state)}</Tag>,
        },
        {
          title: text("players"),
          cell: ({ occupants }) => (
            <div class="inline-list">
              {occupants.map((occupant, index) => (
                <OccupantLink key={index} occupant={occupant} />
              ))}
            </div>
          ),
        },
        { title: text("rooms.round"), kind: "number", cell: ({ round }) => round || null },
        {
          title: text("game.length"),
          kind: "number",
          cell: ({ round, timeMs }) => round > 0 && duration(timeMs),
        },
        mayCall(closeLiveRoom) && {
          title: text("actions"),
          kind: "actions",
          cell: (room) =>
            !UNCLOSABLE_STATES.includes(room.state) && <CloseRoomButton room={room} />,
        },
      ]}
    />
  );
}

export function CloseRoomButton({
  room,
}: {
  room: { roomId: string; game: string; code: string };
}) {
  if (!mayCall(closeLiveRoom)) return null;
  return (
    <FormButton
      danger
      action={text("rooms.close")}
      title={text("rooms.close.question", { game: gameTitle(room) })}
      effect={text("rooms.close.effect")}
      onSubmit={() => change(closeLiveRoom, { roomId: room.roomId })}
    />
  );
}
