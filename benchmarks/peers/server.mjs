// The measured process. run.mjs starts it with its options as one JSON argument.
const options = JSON.parse(process.argv[2]);
process.on("disconnect", () => process.exit(0)); // Never outlive the runner.
await (await import(`./${options.peer}.mjs`)).serve(options);
process.send("ready");
