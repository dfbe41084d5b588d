// The pause of a player who is alone with bots: by the button, or while something is being read.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Update } from "#v1/table";
import { isSolo } from "../table/occupants";

export class Pause {
  /** The service has refused to pause, so the game runs on whatever is being read. */
  readonly refused = signal(false);
  private readonly readers = signal(0);
  /** The game is paused, or about to be, for something that is being read. */
  readonly forReading = computed(() => {
    const update = this.latest();
    return this.readers.value > 0 && !!update && isSolo(update) && !this.refused.value;
  });
  /** Only the player ends a pause that the player began. */
  private isDeliberate = false;
  readonly dispose: () => void;

  constructor(
    private readonly latest: () => Update | undefined,
    private readonly send: (kind: "pause" | "unpause") => void,
  ) {
    let [wasReading, wasOn] = [false, false];
    this.dispose = effect(() => {
      const update = latest();
      const [isReading, isOn] = [this.forReading.value, !!update?.table?.pauseLeftMs];
      if (wasOn && !isOn) this.isDeliberate = false;
      const hasChanged = isReading !== wasReading && update?.table?.prompt;
      [wasReading, wasOn] = [isReading, isOn];
      if (!hasChanged || this.isDeliberate || this.refused.peek()) return;
      untracked(() => send(isReading ? "pause" : "unpause"));
    });
  }

  begin(): void {
    this.isDeliberate = true;
    this.send("pause");
  }

  end(): void {
    this.isDeliberate = false;
    this.send("unpause");
  }

  /** Pauses until the returned function is called. */
  whileReading(): () => void {
    this.readers.value++;
    return () => {
      this.readers.value--;
      if (!this.readers.peek()) this.refused.value = false;
    };
  }

  /** Returns whether the player had asked for the pause, and so should hear why there is none. */
  onRefusal(): boolean {
    const wasDeliberate = this.isDeliberate;
    this.isDeliberate = false;
    this.refused.value = this.readers.peek() > 0;
    return wasDeliberate;
  }
}
