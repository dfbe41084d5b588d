import { signal } from "@preact/signals";
import type { GetOwnEventsResponse_Entry } from "#v1/gateway";
import type { Event, Update } from "#v1/table";

/** A game's updates by number. It has gaps until what the stream missed has been fetched. */
export class History {
  private readonly updates = signal<(Update | undefined)[]>([]);
  /** The player's private events, for the updates that did not come live. */
  private readonly own = signal<(Event[] | undefined)[]>([]);
  /** Every update up to this number is here. */
  contiguous = 0;
  /** So are all the player's private events up to this one. */
  ownContiguous = 0;

  add(added: Update[]): void {
    const updates = [...this.updates.peek()];
    for (const update of added) {
      // After a restored store the game goes on from an earlier update, and the later ones are void.
      if (update.snapshot) {
        this.truncate(updates, update.number);
      } else if (update.own) {
        // One that came live is the better copy: it has the player's own events.
        updates[update.number] = update;
        if (update.number === this.ownContiguous + 1) this.ownContiguous++;
      } else {
        updates[update.number] ??= update;
      }
    }
    while (updates[this.contiguous + 1]) this.contiguous++;
    this.updates.value = updates;
  }

  /** `entries` are all that were missing up to `number`. */
  addOwn(entries: GetOwnEventsResponse_Entry[], number: number): void {
    const own = [...this.own.peek()];
    for (const entry of entries) own[entry.number] = entry.events;
    this.ownContiguous = Math.max(this.ownContiguous, number);
    this.own.value = own;
  }

  /** Oldest first. */
  upTo(number: number): Update[] {
    return this.updates.value.slice(0, number + 1).filter((update) => update !== undefined);
  }

  /** The public events, then the player's own. */
  eventsOf(update: Update): Event[] {
    const { number, events, own } = update;
    const told = events.filter((event) => !(isRecovery(event) && this.followsRecovery(update)));
    return [...told, ...(own?.events ?? this.own.value[number] ?? [])];
  }

  /** Each service that an outage hit may recover the room, and once a prompt is enough to tell. */
  private followsRecovery({ number, table }: Update): boolean {
    return this.upTo(number - 1).some(
      (earlier) =>
        earlier.table?.prompt?.id === table?.prompt?.id && earlier.events.some(isRecovery),
    );
  }

  private truncate(updates: unknown[], number: number): void {
    updates.splice(number + 1);
    this.own.value = this.own.peek().slice(0, number + 1);
    this.contiguous = Math.min(this.contiguous, number);
    this.ownContiguous = Math.min(this.ownContiguous, number);
  }
}

function isRecovery({ kind }: Event): boolean {
  return kind.case === "recovered";
}
