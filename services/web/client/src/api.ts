// A typed method for every unary call of the public services, made from their descriptors.
import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { GatewayService } from "./gen/roundtrip/v1/gateway_pb.js";
import { MatchmakingService } from "./gen/roundtrip/v1/matchmaking_pb.js";
import { newId } from "./ids.js";

type Methods = Omit<typeof GatewayService.method & typeof MatchmakingService.method, "play">;

export type Api = {
  readonly [Name in keyof Methods]: Methods[Name] extends {
    input: infer I extends DescMessage;
    output: infer O extends DescMessage;
  }
    ? (request?: MessageInitShape<I>) => Promise<MessageShape<O>>
    : never;
};

type Call = (method: DescMethodUnary, request: Record<string, unknown>) => Promise<unknown>;

/** A request that takes an id is given one, so that its repeats act once. */
export function createApi(call: Call): Api {
  const api: Record<string, unknown> = {};
  for (const method of [...GatewayService.methods, ...MatchmakingService.methods]) {
    if (method.methodKind !== "unary") continue;
    api[method.localName] = (request: Record<string, unknown> = {}) => {
      const id = method.input.field.requestId && { requestId: request.requestId || newId() };
      return call(method as DescMethodUnary, { ...request, ...id });
    };
  }
  return api as Api;
}
