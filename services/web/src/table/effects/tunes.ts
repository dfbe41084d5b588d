import type { Moment } from "../moments";
import type { Note } from "../sound";

/** Plays `pitches`, in semitones from A4, one every `beat` seconds. The last one rings on. */
function melody(
  wave: Note["wave"],
  at: number,
  beat: number,
  pitches: number[],
  ring = 0.5,
): Note[] {
  return pitches.map((pitch, index) => ({
    wave,
    at: at + index * beat,
    hertz: 440 * 2 ** (pitch / 12),
    length: index === pitches.length - 1 ? ring : Math.max(beat * 1.6, beat ? 0 : ring),
  }));
}

function chord(wave: Note["wave"], at: number, pitches: number[], ring: number): Note[] {
  return melody(wave, at, 0, pitches, ring);
}

function thud(at: number): Note {
  return { wave: "sine", at, hertz: 190, slideTo: 55, length: 0.2 };
}

export const TUNES: Record<Moment["kind"], Note[]> = {
  // Three hammer blows, then the reception's bell.
  hotel: [thud(0), thud(0.16), thud(0.32), ...chord("sine", 0.6, [19, 26, 31], 1)],
  monopoly: [
    ...melody("triangle", 0.1, 0.13, [-2, 2, 5, 10]),
    ...chord("square", 0.75, [-2, 5, 14], 0.7),
  ],
  // A barrier slams, and coins pour.
  toll: [
    thud(0.2),
    { wave: "noise", at: 0.2, hertz: 900, length: 0.15 },
    ...melody("square", 0.4, 0.07, [26, 31, 24, 29, 22, 27, 20, 25], 0.3),
  ],
  // A fall, a splash and a gull.
  island: [
    { wave: "sine", at: 0, hertz: 1200, slideTo: 250, length: 0.45 },
    { wave: "noise", at: 0.4, hertz: 1800, slideTo: 300, length: 1.1 },
    ...[0.95, 1.2].map(
      (at): Note => ({ wave: "triangle", at, hertz: 1700, slideTo: 1200, length: 0.2 }),
    ),
  ],
  // An engine, and two blasts of a horn.
  route: [
    { wave: "sawtooth", at: 0, hertz: 70, slideTo: 260, length: 0.8 },
    ...chord("square", 0.75, [-2, 2], 0.15),
    ...chord("square", 0.95, [-2, 2], 0.5),
  ],
  bankruptcy: [
    { wave: "noise", at: 0.3, hertz: 3500, length: 0.2 },
    ...melody("sawtooth", 0.35, 0.26, [-7, -8, -9], 0.3),
    { wave: "sawtooth", at: 1.13, hertz: 247, slideTo: 190, length: 0.8 },
  ],
  leader: [
    ...melody("triangle", 0, 0.07, [3, 5, 7, 10, 12, 15], 0.2),
    ...chord("triangle", 0.65, [15, 19, 22], 0.7),
  ],
  // An alarm clock.
  last_round: [0.1, 0.7].flatMap((at) =>
    melody("square", at, 0.055, [19, 22, 19, 22, 19, 22, 19, 22], 0.15),
  ),
  win: [
    ...melody("sawtooth", 0, 0.13, [-2, 3, 7, 10], 0.3),
    ...melody("sawtooth", 0.7, 0.15, [7, 10], 0.2),
    ...chord("triangle", 1, [-9, 3, 7, 10, 15], 1),
    { wave: "noise", at: 1, hertz: 7000, length: 0.9 },
  ],
};
