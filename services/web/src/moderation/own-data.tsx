// Downloading and deleting the player's data. Both work for a banned player too.
import { create, mergeFromBinary, toBinary, toJsonString } from "@bufbuild/protobuf";
import { GatewayService } from "#v1/gateway";
import { PlayerDataSchema } from "#v1/player_data";
import { t } from "../i18n/template";
import { clearGuestCookie } from "../net/guest-cookie";
import { session } from "../net/session";
import { clearTransferLink } from "../player/transfer-link";
import { save } from "../storage";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/confirm";
import { saveFile } from "../ui/save-file";
import { toast } from "../ui/toast";

const { deleteOwnData, exportOwnData } = GatewayService.method;

export function OwnData() {
  const confirmation = {
    question: t("data.delete.question"),
    warning: t("data.delete.warning"),
    action: t("data.delete.action"),
  };
  return (
    <section class="paper stack">
      <h2>{t("data.title")}</h2>
      <p class="muted-text">{t("data.lead")}</p>
      <Button icon="download" onPress={download}>
        {t("data.download")}
      </Button>
      <ConfirmButton confirmation={confirmation} onPress={deleteAll}>
        {t("data.delete")}
      </ConfirmButton>
    </section>
  );
}

async function download(): Promise<void> {
  const data = create(PlayerDataSchema);
  let after = "";
  do {
    const page = await session.callAsStored(exportOwnData, { after });
    if (page.data) mergeFromBinary(PlayerDataSchema, data, toBinary(PlayerDataSchema, page.data));
    after = page.next;
  } while (after);
  const text = toJsonString(PlayerDataSchema, data, { prettySpaces: 2 });
  saveFile(`roundtrip-${data.player?.id}.json`, new Blob([text], { type: "application/json" }));
  if (data.partial) toast(t("data.partial"));
}

/** The page is loaded again, so that nothing of the player stays in it. */
async function deleteAll(): Promise<void> {
  await session.callAsStored(deleteOwnData, {});
  // A guest that this browser keeps beside an account is another player.
  if (!session.isAccount) {
    clearTransferLink();
    await clearGuestCookie();
    save("token", "");
  }
  for (const key of ["room", "read"]) save(key, "");
  save("deleted", true);
  location.assign("/");
}
