import { create } from "@bufbuild/protobuf";
import { type Refusal, RefusalCode, RefusalSchema } from "./gen/roundtrip/v1/refusal_pb.js";

/** A gateway's default limit. It disconnects on more, which would look like an outage. */
const MAX_REQUEST_BYTES = 16384;

/** Every failure. Its code is UNAVAILABLE if no gateway decided, and then it may have acted. */
export class Refused extends Error {
  override readonly name = "Refused";
  readonly code: RefusalCode;

  /** `cause` is why the connection or the token provider failed, if that is known. */
  constructor(
    readonly refusal: Refusal,
    readonly cause?: unknown,
  ) {
    const details = Object.entries(refusal.arguments).map(([name, value]) => ` ${name}=${value}`);
    const code = RefusalCode[refusal.code] ?? refusal.code;
    super(`${code}${details.join("")}${cause ? `: ${cause}` : ""}`);
    this.code = refusal.code;
  }
}

/** With one of these codes, or with any if none is given. */
export function isRefused<Code extends RefusalCode>(
  error: unknown,
  ...codes: Code[]
): error is Refused & { code: Code } {
  return error instanceof Refused && (!codes.length || codes.includes(error.code as Code));
}

export function isInvalidToken({ code }: Refusal): boolean {
  return code === RefusalCode.BAD_TOKEN || code === RefusalCode.TOKEN_EXPIRED;
}

export function isRevoked({ code, arguments: { reason } }: Refusal): boolean {
  return code === RefusalCode.BAD_TOKEN && reason === "revoked";
}

export function isOverCommandLimit(refusal: Refusal): boolean {
  return refusal.arguments.limit === "commands_per_minute";
}

export function otherPlayer(): Refused {
  const refusal = create(RefusalSchema, { code: RefusalCode.BAD_TOKEN });
  return new Refused(refusal, "the token is another player's");
}

export function unavailable(): Refusal {
  return create(RefusalSchema, { code: RefusalCode.UNAVAILABLE });
}

export function checkSize(request: Uint8Array): void {
  if (request.length <= MAX_REQUEST_BYTES) return;
  const details = { field: "message", most: String(MAX_REQUEST_BYTES) };
  throw new Refused(create(RefusalSchema, { code: RefusalCode.TOO_LONG, arguments: details }));
}
