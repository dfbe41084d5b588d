import { signal } from "@preact/signals";
import type { Update } from "#v1/table";

/** A game's updates by number. It has gaps until what the stream missed has been fetched. */
export class History {
  private readonly updates = signal<(Update | undefined)[]>([]);
  /** Every update up to this number is here. */
  contiguous = 0;

  add(added: Update[]): void {
    const updates = [...this.updates.peek()];
    for (const update of added) {
      // One that came live is the better copy: it has the player's own events.
      if (!update.snapshot) updates[update.number] ??= update;
    }
    while (updates[this.contiguous + 1]) this.contiguous++;
    this.updates.value = updates;
  }

  /** Oldest first. */
  upTo(number: number): Update[] {
    return this.updates.value.slice(0, number + 1).filter((update) => update !== undefined);
  }
}
