import { useEffect, useMemo, useState } from "preact/hooks";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { saveFile } from "../ui/save-file";
import { ShareLink } from "../ui/share";
import type { ReviewedGame } from "./fetch";
import { drawPicture } from "./picture";

interface Props {
  game: ReviewedGame;
  gameName: string;
  /** Whose verdict the picture has. */
  seat: number;
  onClose(): void;
}

/** The picture of the result, and the review's link. */
export function ShareDialog({ game, gameName, seat, onClose }: Props) {
  const { roomId } = game.review;
  const canvas = useMemo(() => drawPicture(game, gameName, seat), [game, gameName, seat]);
  // The page's policy allows no `blob:` picture. An `img` can also be kept by a long press.
  const preview = useMemo(() => canvas.toDataURL(), [canvas]);
  // A device shares only in direct answer to a tap, so the file is made beforehand.
  const [file, setFile] = useState<File>();
  useEffect(() => {
    const name = `roundtrip-${game.table.board.game}-${roomId}.png`;
    canvas.toBlob((blob) => blob && setFile(new File([blob], name, { type: blob.type })));
  }, [canvas]);
  const save = () => file && saveFile(file.name, file);
  const files = file ? [file] : [];
  // An app's frame may forbid sharing. Closing the device's share sheet is no fault.
  const share = () =>
    navigator.share({ files }).catch(({ name }) => name !== "AbortError" && save());
  return (
    <Dialog title={t("review.share")} onClose={onClose}>
      <img class="result-picture" src={preview} decoding="sync" alt={t("review.picture")} />
      <div class="button-row picture-actions">
        {file && navigator.canShare?.({ files }) && (
          <Button variant="primary" icon="share" onPress={share}>
            {t("review.picture.share")}
          </Button>
        )}
        <Button icon="download" pending={!file} onPress={save}>
          {t("review.picture.save")}
        </Button>
      </div>
      <ShareLink link={session.link(`/review/${roomId}`)} label={t("review.link")} />
    </Dialog>
  );
}
