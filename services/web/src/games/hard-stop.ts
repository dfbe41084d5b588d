/** How long after the last round is called a game stops, as the engine works it out (C2). */
export function hardStopMinutes(options: Record<string, string>): number {
  return Math.max(5, Math.ceil((5 * Number(options.choice_seconds ?? 20)) / 20));
}
