// Reads and writes replay files, including those that an editor has saved again.
import { create, fromJson, type JsonObject, toJsonString } from "@bufbuild/protobuf";
import { type Replay, ReplaySchema } from "#v1/replay";
import { Fault, type Verdict } from "./verdict";

const FORMAT_PREFIX = "roundtrip-replay-";
const FORMAT = `${FORMAT_PREFIX}1`;
const MAX_MIB = 64;
const MAX_CARDS = 1000;

export function writeReplay(replay: Replay): Blob {
  const text = toJsonString(ReplaySchema, create(ReplaySchema, { ...replay, format: FORMAT }));
  return new Blob([text], { type: "application/json" });
}

/** Fails with `Fault`. */
export async function readReplay(file: Blob): Promise<Replay> {
  if (file.size > MAX_MIB * 2 ** 20) throw new Fault("too_big", { count: MAX_MIB });
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  const fields: JsonObject | null = orFault(
    () => JSON.parse(text),
    () => whyNotJson(text),
  );
  if (typeof fields?.format !== "string" || !fields.format.startsWith(FORMAT_PREFIX)) {
    throw new Fault("no_replay");
  }
  if (fields.format !== FORMAT) throw new Fault("other_format");
  const replay = orFault(
    () => fromJson(ReplaySchema, fields, { ignoreUnknownFields: true }),
    () => "damaged",
  );
  if ((replay.board?.cards.length ?? 0) > MAX_CARDS) throw new Fault("damaged");
  return replay;
}

/** Detects UTF-16 by its byte order mark, or by a zero byte in the first character. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xfe || first === 0) return "utf-16be";
  return first === 0xff || second === 0 ? "utf-16le" : "utf-8";
}

function whyNotJson(text: string): Verdict {
  if (!text.includes(`"${FORMAT_PREFIX}`)) return "no_replay";
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const letter = text[at];
    if (letter === '"') inString = !inString;
    else if (inString) at += Number(letter === "\\");
    else depth += Number(letter === "{") - Number(letter === "}");
  }
  return depth > 0 ? "cut_short" : "not_json";
}

function orFault<T>(read: () => T, verdict: () => Verdict): T {
  try {
    return read();
  } catch {
    throw new Fault(verdict());
  }
}
