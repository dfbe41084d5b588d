import { HighwayBoard_Facility } from "#v1/highway";
import { t } from "../../i18n/template";
import { tokenPath } from "../../ui/token";
import { facilityName } from "./texts";

/** In the 24 by 24 box of a token. */
const PLATES: Record<string, string> = {
  interchange: "M12 1a11 11 0 1 0 0 22 11 11 0 0 0 0-22z",
  junction: "M5.5 0h13L25.5 12l-7 12h-13L-1.5 12z",
  service_area: "M7 2.5h10a9.5 9.5 0 0 1 0 19H7a9.5 9.5 0 0 1 0-19z",
};

interface SiteProps {
  facility: HighwayBoard_Facility;
  seat?: number;
  isTiny?: boolean;
}

/** A plate whose shape tells what the site is, and on it the chip in its owner's shape. */
export function Site({ facility, seat, isTiny }: SiteProps) {
  const name = facilityName(facility);
  // The triangle and the diamond fill less of their box than the circle and the square.
  const chipScale = ((seat ?? 0) % 2 ? 0.76 : 0.9) * (isTiny ? 1.4 : 1);
  return (
    <>
      {!(seat && isTiny) && (
        <path
          class={`plate ${name}`}
          d={PLATES[name]}
          transform={`scale(${seat ? 1.04 : 0.66}) translate(-12 -12)`}
        />
      )}
      {!!seat && (
        <path
          key={seat}
          class={`chip seat-${seat}`}
          d={tokenPath(seat)}
          transform={`scale(${chipScale}) translate(-12 ${seat === 2 ? -14 : -12})`}
        />
      )}
    </>
  );
}

export function SiteIcon(props: SiteProps) {
  return (
    <svg class="site site-icon" viewBox="-15 -15 30 30" aria-hidden="true">
      <Site {...props} />
    </svg>
  );
}

export function Legend() {
  const { INTERCHANGE, JUNCTION, SERVICE_AREA } = HighwayBoard_Facility;
  return (
    <ul class="legend">
      {[INTERCHANGE, JUNCTION, SERVICE_AREA].map((facility) => (
        <li key={facility}>
          <SiteIcon facility={facility} />
          {t(`highway.facility.${facilityName(facility)}`)}
        </li>
      ))}
    </ul>
  );
}
