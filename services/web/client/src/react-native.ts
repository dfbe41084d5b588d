// The entry point in React Native. The generated code decodes text as it loads, so order matters.
import "./utf8.js";

export * from "./index.js";
