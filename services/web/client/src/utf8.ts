// UTF-8 for Hermes, which has no TextDecoder. It serves protobuf alone, and sets no global.
import { configureTextEncoding } from "@bufbuild/protobuf/wire";
import { hex } from "./ids.js";
import { platform } from "./platform.js";

const LONE_SURROGATE = /([\ud800-\udbff][\udc00-\udfff])|[\ud800-\udfff]/g;

const wellFormed = (text: string) => text.replace(LONE_SURROGATE, (_, pair) => pair ?? "\ufffd");

if (!platform.TextEncoder || !platform.TextDecoder) {
  configureTextEncoding({
    checkUtf8: (text) => wellFormed(text) === text,
    decodeUtf8: (bytes) => decodeURIComponent(hex(bytes).replace(/../g, "%$&")),
    encodeUtf8: (text) =>
      Uint8Array.from(encodeURIComponent(wellFormed(text)).match(/%..|./g) ?? [], (byte) =>
        byte.length > 1 ? Number.parseInt(byte.slice(1), 16) : byte.charCodeAt(0),
      ),
  });
}
