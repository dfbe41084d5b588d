// Who is signed in, and what their role may do.
import type { DescMethod } from "@bufbuild/protobuf";
import { batch, signal } from "@preact/signals";
import { AdminService, type GetOperatorResponse, Role } from "#v1/admin";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { call, post, refusalOf, signedOut } from "./api";
import { text } from "./text";

export const operator = signal<GetOperatorResponse | undefined>(undefined);
/** Why a link failed, or why the session could not be checked. */
export const signInRefusal = signal<Refusal | undefined>(undefined);

export function mayCall(method: DescMethod): boolean {
  return operator.value?.methods.includes(method.name) ?? false;
}

export function roleName(role: Role): string {
  return text(`role.${Role[role]?.toLowerCase()}`);
}

export function startSession(): void {
  void resumeSession();
  // A link that is pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => linkInFragment() && void resumeSession());
}

/** Uses the link in the URL, if any, or else the session that the browser already has. */
export async function resumeSession(): Promise<void> {
  const link = linkInFragment();
  let refusal: Refusal | undefined;
  if (link) {
    history.replaceState(null, "", location.pathname + location.search);
    refusal = await signIn({ link }).then(() => undefined, refusalOf);
    if (!refusal) return;
  }
  await fetchOperator().catch((error) => {
    const cause = refusalOf(error);
    signInRefusal.value = refusal ?? (cause.code === RefusalCode.BAD_KEY ? undefined : cause);
  });
}

export async function signIn(secret: { link: string } | { key: string }): Promise<void> {
  await post("sign-in", "application/json", JSON.stringify(secret));
  await fetchOperator();
}

export async function signOut(): Promise<void> {
  await post("sign-out", "application/json", "{}");
  signedOut.value = true;
}

async function fetchOperator(): Promise<void> {
  const found = await call(AdminService.method.getOperator, {});
  batch(() => {
    operator.value = found;
    signedOut.value = false;
    signInRefusal.value = undefined;
  });
}

function linkInFragment(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("link");
}
