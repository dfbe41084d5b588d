// Unary calls to the admin service, in the Connect protocol. The session is an HttpOnly cookie.
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { signal } from "@preact/signals";
import { Refused, unavailable } from "@roundtrip/client";
import { type Refusal, RefusalSchema } from "#v1/refusal";

const TIMEOUT_MS = 30_000;
const EFFECT_MS = 2000;
const UNAUTHENTICATED = 401;

/** The service has said that there is no session. */
export const signedOut = signal(false);
/** Counts the changes made in this tab. Queries are fetched again after each. */
export const changeCount = signal(0);

/** Fails with `Refused`. */
export async function post(path: string, type: string, body: BodyInit): Promise<Uint8Array> {
  let refusal: Refusal | undefined;
  try {
    const response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "Content-Type": type, "Connect-Protocol-Version": "1" },
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
    if (response.status === UNAUTHENTICATED) signedOut.value = true;
    refusal = refusalIn(await response.json());
  } catch (error) {
    // The network failed, or a proxy answered in the service's place.
    console.warn(error);
  }
  throw new Refused(refusal ?? unavailable());
}

export async function call<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  const body = toBinary(method.input, create(method.input, request));
  const path = `${method.parent.typeName}/${method.name}`;
  return fromBinary(method.output, await post(path, "application/proto", body));
}

/** A call that changes something. One that fails may still have done so. */
export function change<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  return call(method, request).finally(() => {
    changeCount.value++;
    // Some changes reach the index, or another replica, only a moment later.
    setTimeout(() => changeCount.value++, EFFECT_MS);
  });
}

/** What a failed call was refused with. Any other error is thrown again. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refused) return error.refusal;
  throw error;
}

function refusalIn(error: { details?: { type: string; value: string }[] }): Refusal | undefined {
  const detail = error.details?.find(({ type }) => type === RefusalSchema.typeName);
  return detail && fromBinary(RefusalSchema, base64Decode(detail.value));
}
