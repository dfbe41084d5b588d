// The twelve squares that a roll can reach, with what each holds and the chance of landing on it.
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { stored } from "../storage";
import { Button, classes } from "../ui/button";
import type { Table } from "./table";
import "./upcoming.css";

const FACES = [1, 2, 3, 4, 5, 6];

/** Once opened, the list comes back before each roll. */
export const upcomingOpen = stored("upcoming", false);

export interface SquareSummary {
  name: string;
  /** The seat, or 0. */
  owner: number;
  /** A figure with its label, or what happens there. */
  effect: string;
  /** Landing there takes money from the seat. */
  charges: boolean;
}

export interface UpcomingSquare extends SquareSummary {
  steps: number;
  /** From 0 to 1. */
  chance: number;
}

/** `doublesWalk` is false where a double would send the token elsewhere. */
export function upcomingSquares(
  summaryAt: (steps: number) => SquareSummary,
  doublesWalk = true,
): UpcomingSquare[] {
  const totals = FACES.flatMap((first) =>
    FACES.flatMap((second) => (doublesWalk || first !== second ? first + second : [])),
  );
  return Array.from({ length: 12 }, (_, index) => {
    const steps = index + 1;
    const chance = totals.filter((total) => total === steps).length / FACES.length ** 2;
    return { ...summaryAt(steps), steps, chance };
  });
}

/** For those who wait: how likely the roll is to pay them a toll. Nothing if it cannot. */
export function chanceOfToll(table: Table, squares: UpcomingSquare[]): string[] {
  const paying = squares.filter(({ owner, charges }) => charges && owner && owner === table.seat);
  const chance = paying.reduce((sum, square) => sum + square.chance, 0);
  return chance ? [t("deciding.toll_chance", { chance: percent(chance) })] : [];
}

function percent(chance: number): string {
  return `${Math.round(chance * 100)}%`;
}

export function showsUpcoming(table: Table): boolean {
  const rolls = table.asked && table.view.prompt?.kind === "roll";
  return rolls && upcomingOpen.value && table.picked.value === undefined;
}

export function UpcomingButton({ table }: AtTable) {
  const shown = showsUpcoming(table);
  const toggle = () => {
    upcomingOpen.value = !shown;
    table.picked.value = undefined;
  };
  return (
    <Button class="upcoming-button" pressed={shown} onPress={toggle}>
      {t("upcoming.show")}
    </Button>
  );
}

/** Fills the middle of the board. */
export function Upcoming({ table, squares }: AtTable & { squares: UpcomingSquare[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section class="upcoming paper" aria-label={t("upcoming.show")} tabIndex={0}>
      <p class="spread" aria-hidden="true">
        <span>{t("upcoming.steps")}</span>
        <span>{t("upcoming.chance")}</span>
      </p>
      <ol>
        {squares.map(({ steps, name, owner, effect, charges, chance }) => (
          <li key={steps} class={classes(owner && `seat-${owner}`, charges && "charges")}>
            <b class="name">{name}</b>
            <i>
              <span class="sr-only">{t("upcoming.steps")}</span> {steps}
            </i>
            <span class="outcome">
              {owner > 0 && <span class="sr-only">{table.seatName(owner)}</span>}
              {effect}
            </span>
            <span class="chance">
              <span class="sr-only">{t("upcoming.chance")}</span> {percent(chance)}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
