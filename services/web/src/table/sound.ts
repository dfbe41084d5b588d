// Sound effects, synthesized so that there is nothing to fetch.
import { stored } from "../storage";

export const soundOn = stored("sound", true);

const NOTE_S = 0.08;
// In hertz.
const TUNES = {
  turn: [523, 784],
  dice: [190, 150, 210, 170],
  step: [420],
  card: [587, 740, 880],
  gain: [988, 1319],
  loss: [392, 294],
  end: [523, 659, 784, 1047],
};

let audio: AudioContext | undefined;

// A browser lets sound begin only on a tap or a key.
for (const gesture of ["pointerup", "keydown"]) {
  addEventListener(gesture, () => {
    if (!soundOn.value || !("AudioContext" in window)) return;
    audio ??= new AudioContext();
    void audio.resume();
  });
}

export function playSound(tune: keyof typeof TUNES): void {
  if (!soundOn.peek() || audio?.state !== "running") return;
  if (document.hidden && tune !== "turn") return;
  for (const [index, frequency] of TUNES[tune].entries()) {
    const start = audio.currentTime + index * NOTE_S;
    const end = start + 2 * NOTE_S;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(tune === "step" ? 0.04 : 0.12, start);
    volume.gain.exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
  }
}
