import { t } from "../../i18n/template";
import { Button } from "../../ui/button";
import type { AtTable } from "../game";
import { Building, Swatch } from "./art";
import * as travel from "./view";

export function Holdings({ table, seat }: AtTable & { seat: number }) {
  const player = travel.viewOf(table).players[seat - 1];
  const price = (square: number) => travel.groupOf(table, square)?.price ?? 0;
  const cities = travel.citiesOf(table, seat).sort((a, b) => price(a.square) - price(b.square));
  return (
    <div class={`chips seat-${seat}`}>
      {cities.map((city) => (
        <Button
          key={city.square}
          class="city-chip"
          onPress={() => {
            table.picked.value = city.square;
          }}
        >
          <Swatch group={travel.groupOf(table, city.square)} />
          {travel.nameOf(table, city.square)}
          <Building level={city.level} />
          <span class="sr-only">{t(`travel.level.${city.level}`)}</span>
        </Button>
      ))}
      {!!player?.passes && <span class="tag">{t("travel.passes", player)}</span>}
      {player?.stranded && <span class="tag alert">{t("travel.stranded")}</span>}
    </div>
  );
}
