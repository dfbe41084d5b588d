// A state that can be subscribed to and waited on.
import type { State } from "./state.js";

export class Listeners<T> {
  private readonly listeners = new Set<(value: T) => void>();

  add(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** What a listener throws is thrown again on its own, so that it upsets nothing here. */
  tell(value: T): void {
    for (const listener of [...this.listeners]) {
      try {
        listener(value);
      } catch (error) {
        setTimeout(() => {
          throw error;
        }, 0);
      }
    }
  }
}

export class Store {
  readonly listeners = new Listeners<State>();

  constructor(public state: State) {}

  set(state: State): void {
    if (state === this.state) return;
    this.state = state;
    this.listeners.tell(state);
  }

  /** What `look` returns, once that is truthy. It fails if `look` throws or the client closes. */
  waitFor<T>(look: (state: State) => T | false | undefined): Promise<T> {
    return new Promise((resolve, reject) => {
      const check = () => {
        try {
          if (this.state.closed) throw this.state.closed;
          const found = look(this.state);
          if (!found) return;
          resolve(found);
        } catch (error) {
          reject(error);
        }
        stop();
      };
      const stop = this.listeners.add(check);
      check();
    });
  }
}
