// What only some platforms have. The package is compiled without their types, and finds it here.

/** The part of the standard WebSocket that is used. */
export interface WebSocketLike {
  binaryType: string;
  readonly readyState: number;
  addEventListener(type: string, listener: (event: WebSocketEvent) => void): void;
  send(data: Uint8Array): void;
  close(): void;
  /** Of `ws`, whose `close` waits 30 s for a peer that may be dead. */
  terminate?(): void;
}

interface WebSocketEvent {
  type: string;
  data?: unknown;
  message?: string;
}

export type WebSocketClass = new (url: string) => WebSocketLike;

interface EventSource {
  addEventListener(type: string, listener: (event: { persisted?: boolean }) => void): void;
  removeEventListener(type: string, listener: (event: { persisted?: boolean }) => void): void;
}

export const platform = globalThis as unknown as EventSource & {
  WebSocket?: WebSocketClass;
  TextEncoder?: unknown;
  TextDecoder?: unknown;
  crypto?: { getRandomValues?(bytes: Uint8Array): Uint8Array };
  document?: { hidden: boolean } & EventSource;
};

/** An entry point's own, in place of the platform's. */
export const defaults: { WebSocket?: WebSocketClass } = {};
