// Bundles the players' page into the gateway's package, and the console into the admin service's.
// They are bundled apart, so that the console changes nothing in what a player loads.
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const CATALOGUE = "../roundtrip/catalogue";
/** Only the terminal has the first. The second is imported by the code that needs it. */
const SEPARATE_PARTS = ["terminal.json", "page_review.json"];

const readJson = async (path) => JSON.parse(await readFile(path, "utf8"));

/** A language's files merged, but for the separate ones. */
async function pageTemplates(language) {
  const templates = {};
  for (const part of (await readdir(join(CATALOGUE, language))).sort()) {
    if (!part.endsWith(".json") || SEPARATE_PARTS.includes(part)) continue;
    Object.assign(templates, await readJson(join(CATALOGUE, language, part)));
  }
  return templates;
}

/** The page's, which a replay needs, and the console's own under `console.`. */
async function consoleTemplates(language) {
  const templates = await pageTemplates(language);
  for (const [key, text] of Object.entries(await readJson(`console/catalogue/${language}.json`))) {
    templates[`console.${key}`] = text;
  }
  return templates;
}

/** Makes `import templates from "catalogue:ko"` give `templatesOf("ko")`, and `ko/PART` one file. */
function cataloguePlugin(templatesOf) {
  return {
    name: "catalogue",
    setup(bundler) {
      bundler.onResolve({ filter: /^catalogue:/ }, ({ path }) => ({
        path: path.slice("catalogue:".length),
        namespace: "catalogue",
      }));
      bundler.onLoad({ filter: /./, namespace: "catalogue" }, async ({ path }) => {
        const isPart = path.includes("/");
        const templates = isPart ? readJson(join(CATALOGUE, `${path}.json`)) : templatesOf(path);
        return { contents: `export default ${JSON.stringify(await templates)}` };
      });
    },
  };
}

/** Spells out the protos' descriptors, which are generated as base64 and so compress badly. */
const descriptorsPlugin = {
  name: "descriptors",
  setup(bundler) {
    bundler.onLoad({ filter: /_pb\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(
        /fileDesc\("([^"]+)"/,
        (_, base64) => `fileDesc(btoa(${JSON.stringify(atob(base64))})`,
      ),
      loader: "ts",
    }));
  },
};

/** The contents of every file to be served, by name. */
async function bundle(entryPoint, templatesOf, staticFiles) {
  const { outputFiles } = await build({
    entryPoints: [entryPoint],
    entryNames: "[name]-[hash]",
    chunkNames: "chunk-[hash]",
    assetNames: "[name]-[hash]",
    // Importing such a style sheet gives its address, and keeps it out of the first load.
    loader: { ".lazy.css": "file" },
    outdir: "assets",
    bundle: true,
    splitting: true,
    format: "esm",
    minify: true,
    charset: "utf8",
    // The oldest browsers that pass the check in index.html.
    target: ["chrome108", "safari16", "firefox121"],
    write: false,
    plugins: [cataloguePlugin(templatesOf), descriptorsPlugin],
  });

  // The entry's style sheet already holds those of the lazy chunks.
  const assets = outputFiles.filter((file) => !/chunk-\w+\.css$/.test(file.path));
  const files = new Map(assets.map((file) => [`assets/${basename(file.path)}`, file.contents]));
  for (const path of staticFiles) files.set(basename(path), await readFile(path));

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
  return files;
}

/** Swaps the folder in whole, so that a service that starts meanwhile never reads a partial build. */
async function replaceFolder(folder, files) {
  const fresh = `${folder}.${process.pid}.new`;
  const stale = `${folder}.${process.pid}.old`;
  await mkdir(join(fresh, "assets"), { recursive: true });
  for (const [name, contents] of files) await writeFile(join(fresh, name), contents);
  await rename(folder, stale).catch((error) => {
    if (error.code !== "ENOENT") throw error;
  });
  await rename(fresh, folder);
  await rm(stale, { recursive: true, force: true });
}

const pageStatic = (await readdir("static")).map((name) => join("static", name));
const [pageFiles, consoleFiles] = await Promise.all([
  bundle("src/main.tsx", pageTemplates, pageStatic),
  bundle("console/main.tsx", consoleTemplates, ["console/index.html", "static/icon.svg"]),
]);
// The page comes last, since `make` takes it for proof that both are built.
await replaceFolder("../roundtrip/admin/console", consoleFiles);
await replaceFolder("../roundtrip/gateway/page", pageFiles);
console.log(`Built the page, version ${pageFiles.get("version")}, and the console.`);
