// Sound effects, synthesized so that there is nothing to fetch.
import { effect } from "@preact/signals";
import { stored } from "../storage";

export const soundOn = stored("sound", true);

/** Times are in seconds. For noise, the pitch is that of a filter. */
export interface Note {
  wave: "sine" | "triangle" | "square" | "sawtooth" | "noise";
  at: number;
  length: number;
  hertz: number;
  slideTo?: number;
  volume?: number;
}

/** These make the waves about equally loud. */
const VOLUMES = { sine: 0.16, triangle: 0.12, square: 0.04, sawtooth: 0.07, noise: 0.25 };
const NOTE_S = 0.08;
// In hertz.
const TUNES = {
  turn: [523, 784],
  dice: [190, 150, 210, 170],
  step: [420],
  card: [587, 740, 880],
  gain: [988, 1319],
  loss: [392, 294],
};

let output: GainNode | undefined;

// A browser lets sound begin only on a tap or a key.
for (const gesture of ["pointerup", "keydown"]) {
  addEventListener(gesture, () => {
    if (!soundOn.value || !("AudioContext" in window)) return;
    if (!output) {
      output = new GainNode(new AudioContext());
      output.connect(output.context.destination);
    }
    void (output.context as AudioContext).resume();
  });
}

// Muting also cuts off a tune that has begun.
effect(() => {
  const volume = soundOn.value ? 1 : 0;
  if (output) output.gain.value = volume;
});

export function playSound(tune: keyof typeof TUNES): void {
  if (document.hidden && tune !== "turn") return;
  const note = { wave: "triangle", length: 2 * NOTE_S } as const;
  const volume = tune === "step" ? 0.04 : undefined;
  playNotes(TUNES[tune].map((hertz, index) => ({ ...note, at: index * NOTE_S, hertz, volume })));
}

export function playNotes(notes: Note[]): void {
  if (!soundOn.peek() || output?.context.state !== "running") return;
  const audio = output.context;
  for (const { wave, at, length, hertz, slideTo, volume = VOLUMES[wave] } of notes) {
    const start = audio.currentTime + at;
    const end = start + length;
    const pitched =
      wave === "noise"
        ? new BiquadFilterNode(audio, { type: "bandpass", frequency: hertz })
        : new OscillatorNode(audio, { type: wave, frequency: hertz });
    const source = pitched instanceof OscillatorNode ? pitched : noise(audio, length);
    if (source !== pitched) source.connect(pitched);
    if (slideTo) {
      pitched.frequency.setValueAtTime(hertz, start).exponentialRampToValueAtTime(slideTo, end);
    }
    const envelope = new GainNode(audio);
    envelope.gain
      .setValueAtTime(volume, start)
      .linearRampToValueAtTime(volume / 2, start + length / 3)
      .exponentialRampToValueAtTime(0.001, end);
    pitched.connect(envelope).connect(output);
    source.start(start);
    source.stop(end);
  }
}

function noise(audio: BaseAudioContext, seconds: number): AudioBufferSourceNode {
  const buffer = audio.createBuffer(1, seconds * audio.sampleRate, audio.sampleRate);
  const samples = buffer.getChannelData(0);
  samples.set(samples.map(() => 2 * Math.random() - 1));
  return new AudioBufferSourceNode(audio, { buffer });
}
