import type { AtTable } from "../games/game";
import { money } from "../i18n/format";
import { t } from "../i18n/template";
import { Dialog } from "../ui/dialog";
import { Token } from "../ui/token";

/** In place of the result of a game that closed without one. */
export function AbandonedDialog({ table, onClose }: AtTable & { onClose(): void }) {
  const { round, seats } = table.view;
  return (
    <Dialog title={t("replay.no_result")} onClose={onClose}>
      <p>{t("replay.abandoned", { round })}</p>
      <ul class="stack">
        {seats.map(({ bankrupt, worth }, index) => (
          <li key={index} class="spread">
            <span class="name">
              <Token seat={index + 1} /> {table.seatName(index + 1)}
            </span>
            <b>{bankrupt ? t("bankrupt") : money(worth)}</b>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
