import { bidiIsolate } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import { saveFile } from "#page/ui/save-file";
import { toast } from "#page/ui/toast";
import { ModerationService } from "#v1/moderation";
import { call, change } from "../api";
import { mayCall } from "../operator";
import { text } from "../text";
import { FormButton } from "../ui/form";
import { type Named, playerName } from "../ui/values";

const { deletePlayer, exportPlayer } = ModerationService.method;

export function PrivacyButtons({ player }: { player: Named }) {
  const request = { playerId: player.id };
  const save = async () => {
    const { fileName, json } = await call(exportPlayer, request);
    saveFile(fileName, new Blob([json], { type: "application/json" }));
  };
  const erase = async () => {
    const { finished } = await change(deletePlayer, request);
    toast(text(finished ? "delete.done" : "delete.under_way"));
  };
  return (
    <div class="chips">
      {mayCall(exportPlayer) && (
        <Button icon="download" onPress={save}>
          {text("export")}
        </Button>
      )}
      {mayCall(deletePlayer) && (
        <FormButton
          danger
          icon="close"
          action={text("delete")}
          title={text("delete.question", { name: bidiIsolate(playerName(player)) })}
          effect={text("delete.effect")}
          onSubmit={erase}
        >
          <label class="row">
            <input type="checkbox" required />
            {text("delete.confirm")}
          </label>
        </FormButton>
      )}
    </div>
  );
}
