// A turning point and a piece of advice, in words.
import {
  type Review_Advice,
  type Review_TurningPoint,
  Review_TurningPoint_Cause,
} from "#v1/review";
import type { Choice, Event } from "#v1/table";
import { describeMove } from "../i18n/events";
import { hasKey, type Scope, snakeCase, t } from "../i18n/template";

/** After the roll. Of more, the last are kept. */
const MAX_CLAUSES = 3;
const ARRIVALS = ["walked", "jumped"];
/** Each says where the seat is, so its arrival goes without saying. */
const IMPLY_ARRIVAL = ["drew", "jumped", "stranded", "rested"];
const SUBJECTS = ["seat", "payer", "proposer", "giver"];
const OBJECTS = ["payee", "receiver", "taker"];

/** One sentence of what the seat did: "P1 rolled a 7, landed on Seoul and paid P2 a toll of…". */
export function describeTurningPoint(point: Review_TurningPoint, scope: Scope): string {
  const { seat, cause } = point;
  const facts = point.events.flatMap((event) => factOf(event, scope.board.game) ?? []);
  const told = facts
    .map((fact) => ({ ...fact, clause: clauseOf(fact, seat, scope) }))
    .filter(({ clause }) => clause)
    // A salary on the way is beside the point.
    .filter(({ fields }, index, all) => fields.reason !== "salary" || index === all.length - 1);
  const isImplied = (name: string, next = "") =>
    ARRIVALS.includes(name) && IMPLY_ARRIVAL.includes(next);
  const kept = told.filter(({ name }, index) => !isImplied(name, told[index + 1]?.name));
  const sequel = sequelOf(point, told.at(-1)?.name, facts);
  if (sequel) kept.push({ name: "", key: "", fields: {}, clause: sequel });
  // A roll opens the sentence, as the cause of the rest.
  const rollAt = kept.slice(0, -1).findIndex(({ name }) => name === "rolled");
  const clauses = [...new Set(kept.slice(rollAt + 1).map(({ clause }) => clause))];
  const last = clauses.pop() ?? t(`review.did.${Review_TurningPoint_Cause[cause]?.toLowerCase()}`);
  const first = clauses.slice(1 - MAX_CLAUSES).join(t("review.sentence.and"));
  const key = `review.sentence.${rollAt < 0 ? "" : "roll."}${first ? "many" : "one"}`;
  const sentence = t(key, { ...kept[rollAt]?.fields, seat, first, last }, scope);
  const hasEnded = facts.some(({ name }) => name === "ended");
  return hasEnded ? `${sentence} ${t("review.sentence.end")}` : sentence;
}

/** Why an arrival mattered, when no event follows it to say so. */
function sequelOf(point: Review_TurningPoint, lastTold: string | undefined, facts: Fact[]): string {
  if (!ARRIVALS.includes(lastTold ?? "")) return "";
  const { seat, nextPrompt, before, after } = point;
  if (nextPrompt === "buy") return t("review.did.may_buy");
  const hasGained = (after[seat - 1] ?? 0) > (before[seat - 1] ?? 0);
  const hasPaid = facts.some(({ fields }) => fields.payer === seat);
  return hasGained && !hasPaid ? t("review.did.no_toll") : "";
}

interface Fact {
  name: string;
  /** `name`, after the game's if it is the game's own event. */
  key: string;
  fields: Record<string, unknown>;
}

function factOf({ kind }: Event, game: string): Fact | undefined {
  const inner = kind.case === "game" ? kind.value.game.value?.kind : kind;
  if (!inner?.case) return undefined;
  const name = snakeCase(inner.case);
  const total = inner.case === "rolled" ? inner.value.first + inner.value.second : 0;
  const key = kind.case === "game" ? `${game}.${name}` : name;
  return { name, key, fields: { ...inner.value, total } };
}

/** Empty if the event is somebody else's, or not worth telling. */
function clauseOf({ key, fields }: Fact, seat: number, scope: Scope): string {
  const isSeat = (field: string) => fields[field] === seat;
  const group = SUBJECTS.some(isSeat) ? "did" : OBJECTS.some(isSeat) && "got";
  const keys = [`review.${group}.${key}.${fields.reason}`, `review.${group}.${key}`];
  const found = group && keys.find(hasKey);
  return found ? t(found, fields, scope) : "";
}

/** A choice with its place and its price, or else as its button has it. */
export function describeChoice(advice: Review_Advice, choice: Choice | undefined, scope: Scope) {
  const kind = choice?.move?.game.value?.kind;
  if (!choice?.move || !kind?.case) return "";
  const [key, move] = [`review.choice.${scope.board.game}`, snakeCase(kind.case)];
  const found = [`${key}.${advice.prompt}.${move}`, `${key}.${move}`].find(hasKey);
  const values = { square: advice.square, ...choice, ...kind.value };
  return found ? t(found, values, scope) : describeMove(choice.move, scope);
}

/** Why the hard bot prefers its choice for this seat. */
export function describeReason(advice: Review_Advice, seat: number, scope: Scope): string {
  const { made, better, cash, prompt } = advice;
  const [given, wanted] = [made, better].map((choice) => choice?.preview?.game.value);
  const [winner, missed] = [given, wanted].map((it) => (it && "winner" in it ? it.winner : 0));
  if (missed === seat) return t("review.reason.win");
  if (winner && winner !== seat) return t("review.reason.gave_win", { winner }, scope);
  const gain = t("review.reason.gain", { gain: Number(advice.gain.toPrecision(2)) });
  const move = (choice?: Choice) => choice?.move?.game.value?.kind.case ?? "";
  let detail = "";
  if (move(made) === "sell" && prompt !== "debt") detail = t("review.reason.keep");
  else if ((made?.cost ?? 0) > (better?.cost ?? 0)) detail = t("review.reason.cash", { cash });
  else if (["buy", "build"].includes(move(better)) && wanted?.toll)
    detail = t("review.reason.toll", wanted);
  return `${detail} ${gain}`.trim();
}
