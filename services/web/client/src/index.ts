export { Account, isJwt, PROVIDER_TIMEOUT_MS, type TokenProvider } from "./account.js";
export type { Api } from "./api.js";
export { Client, type ClientOptions } from "./client.js";
export * from "./gen/roundtrip/v1/conduct_pb.js";
export * from "./gen/roundtrip/v1/games_pb.js";
export * from "./gen/roundtrip/v1/gateway_pb.js";
export * from "./gen/roundtrip/v1/highway_pb.js";
export * from "./gen/roundtrip/v1/matchmaking_pb.js";
export * from "./gen/roundtrip/v1/name_pb.js";
export * from "./gen/roundtrip/v1/player_data_pb.js";
export * from "./gen/roundtrip/v1/refusal_pb.js";
export * from "./gen/roundtrip/v1/replay_pb.js";
export * from "./gen/roundtrip/v1/review_pb.js";
export * from "./gen/roundtrip/v1/table_pb.js";
export * from "./gen/roundtrip/v1/travel_pb.js";
export { hex, newId } from "./ids.js";
export type { WebSocketClass } from "./platform.js";
export { isInvalidToken, isRefused, isRevoked, Refused, unavailable } from "./refused.js";
export { readReview } from "./review.js";
export {
  type Credentials,
  Session,
  type SessionOptions,
  type Status,
  type StreamMessage,
} from "./session.js";
export type { State } from "./state.js";
export {
  type CommandKind,
  hasEnded,
  isOwnTurn,
  newCommand,
  readHistory,
  supersedes,
} from "./updates.js";
