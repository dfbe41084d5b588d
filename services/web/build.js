// Bundles the page into the gateway's package, from where static.py serves it.
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const CATALOGUE = "../roundtrip/catalogue";
const PAGE = "../roundtrip/gateway/page";

/** `import templates from "catalogue:ko"` merges that language's files, but for the terminal's. */
const catalogue = {
  name: "catalogue",
  setup(bundler) {
    bundler.onResolve({ filter: /^catalogue:/ }, ({ path }) => ({
      path: path.slice("catalogue:".length),
      namespace: "catalogue",
    }));
    bundler.onLoad({ filter: /./, namespace: "catalogue" }, async ({ path: language }) => {
      const templates = {};
      for (const part of (await readdir(join(CATALOGUE, language))).sort()) {
        if (!part.endsWith(".json") || part === "terminal.json") continue;
        Object.assign(
          templates,
          JSON.parse(await readFile(join(CATALOGUE, language, part), "utf8")),
        );
      }
      return { contents: `export default ${JSON.stringify(templates)}` };
    });
  },
};

const { outputFiles } = await build({
  entryPoints: ["src/main.tsx"],
  entryNames: "[name]-[hash]",
  chunkNames: "chunk-[hash]",
  outdir: "assets",
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  charset: "utf8",
  // The oldest browsers that pass the check in index.html.
  target: ["chrome108", "safari16", "firefox121"],
  write: false,
  plugins: [catalogue],
});

// The entry's style sheet already holds those of the lazy chunks.
const assets = outputFiles.filter((file) => !/chunk-\w+\.css$/.test(file.path));
const files = new Map(assets.map((file) => [`assets/${basename(file.path)}`, file.contents]));
for (const name of await readdir("static")) files.set(name, await readFile(join("static", name)));

const names = [...files.keys()].sort();
const entry = (ending) =>
  names.find((name) => /^assets\/main-/.test(name) && name.endsWith(ending));
const hash = createHash("sha256");
for (const name of names) hash.update(files.get(name));
const version = hash.digest("hex").slice(0, 12);
files.set("version", version);
files.set(
  "index.html",
  String(files.get("index.html"))
    .replace("%SCRIPT%", entry(".js"))
    .replace("%STYLE%", entry(".css"))
    .replace("%VERSION%", version),
);

// The folder is swapped in whole, so that a gateway that starts meanwhile never reads a partial build.
const fresh = `${PAGE}.${process.pid}.new`;
const stale = `${PAGE}.${process.pid}.old`;
await mkdir(join(fresh, "assets"), { recursive: true });
for (const [name, contents] of files) await writeFile(join(fresh, name), contents);
await rename(PAGE, stale).catch((error) => {
  if (error.code !== "ENOENT") throw error;
});
await rename(fresh, PAGE);
await rm(stale, { recursive: true, force: true });
console.log(`Built the page, version ${version}.`);
