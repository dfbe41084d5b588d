// All that the package may take for granted: what browsers, Node and React Native have in common.
declare function setTimeout(action: () => void, ms: number): number;
declare function clearTimeout(timer: number | undefined): void;
declare const performance: { now(): number };

declare module "ws" {
  const WebSocket: import("./platform.js").WebSocketClass;
  export default WebSocket;
}
