import type { Player } from "#v1/table";
import { bidiIsolate, t } from "../i18n/template";
import { ConfirmButton } from "../ui/confirm";
import { useFetched } from "../ui/hooks";
import { toast } from "../ui/toast";
import { block, fetchBlocked, isBlocked, unblock } from "./blocks";

/** Blocks a player after asking, or unblocks them. */
export function BlockButton({ player: { id, nickname } }: { player: Player }) {
  useFetched(fetchBlocked);
  const name = bidiIsolate(nickname);
  const blocked = isBlocked(id);
  const confirmation = {
    question: t("block.question", { name }),
    warning: t("block.warning"),
    action: t("block.action"),
  };
  const toggle = async () => {
    await (blocked ? unblock(id) : block(id));
    toast(t(blocked ? "block.lifted" : "block.done", { name }));
  };
  return (
    <ConfirmButton confirmation={blocked ? undefined : confirmation} onPress={toggle}>
      <span class="name">{t(blocked ? "block.undo" : "block", { name })}</span>
    </ConfirmButton>
  );
}
