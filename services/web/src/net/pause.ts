// The pause of a player who is alone with bots: by the button, or while something is being read.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Command, Update } from "#v1/table";
import { isSolo } from "../table/occupants";

interface Room {
  latest(): Update | undefined;
  /** The commands that have had no answer yet. */
  pending(): Command[];
  send(kind: "pause" | "unpause"): void;
}

export class Pause {
  private readonly readers = signal(0);
  private readonly isReading = computed(() => {
    const update = this.room.latest();
    return this.readers.value > 0 && !!update && isSolo(update);
  });
  /** The game is paused, or will be once the pending commands have been taken. */
  private readonly isOn = computed(() => {
    const asked = this.room
      .pending()
      .findLast(({ kind }) => kind.case === "pause" || kind.case === "unpause");
    return asked ? asked.kind.case === "pause" : !!this.room.latest()?.table?.pauseLeftMs;
  });
  /** The game waits for a reader. It does not if the pause was refused or has run out. */
  readonly forReading = computed(() => this.isReading.value && this.isOn.value);
  /** Reading began the pause. Any other, from another tab or before a reload too, outlasts it. */
  isAutomatic = false;
  readonly dispose: () => void;

  constructor(private readonly room: Room) {
    this.dispose = effect(() => {
      const isReading = this.isReading.value;
      untracked(() => (isReading ? this.onReading() : this.onDoneReading()));
    });
  }

  begin(): void {
    if (this.isOn.peek()) return;
    this.isAutomatic = false;
    this.room.send("pause");
  }

  end(): void {
    this.room.send("unpause");
  }

  /** Pauses until the returned function is called. */
  whileReading(): () => void {
    this.readers.value++;
    return () => this.readers.value--;
  }

  private onReading(): void {
    this.isAutomatic = !this.isOn.value;
    if (this.isAutomatic) this.room.send("pause");
  }

  private onDoneReading(): void {
    if (this.isAutomatic && this.isOn.value) this.end();
  }
}
