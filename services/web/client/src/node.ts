// The entry point in Node, whose version 20 has no WebSocket.
import WebSocket from "ws";
import { defaults } from "./platform.js";

defaults.WebSocket = WebSocket;

export * from "./index.js";
