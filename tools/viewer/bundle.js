// bundle.js PACKAGES OUTPUT: bundles the page's script and style sheet into a C source file.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [packages = "", output = ""] = process.argv.slice(2);
const modules = resolve(packages, "node_modules");
/** @type {(name: "esbuild") => typeof import("esbuild")} */
const load = createRequire(`${modules}/`);

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles, metafile } = load("esbuild").buildSync({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    nodePaths: [modules],
    bundle: true,
    minify: true,
    target: "es2022",
    metafile: true,
    write: false,
  });
  const inputs = Object.values(metafile.outputs).flatMap((each) => Object.keys(each.inputs));
  return { text: outputFiles.map(({ text }) => text).join(""), inputs };
}

/**
 * The licences of the packages that went into the bundle, each text once.
 * @param {string[]} inputs
 */
function notices(inputs) {
  const names = inputs.flatMap((input) => /.*node_modules\/([^/]+)/.exec(input)?.[1] ?? []);
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const name of [...new Set(names)].sort()) {
    const licence = readFileSync(join(modules, name, "LICENSE"), "utf8");
    holders.set(licence, [...(holders.get(licence) ?? []), name]);
  }
  return [...holders].map(([licence, users]) => `${users.join(", ")}\n\n${licence}`).join("\n");
}

/**
 * @param {string} name
 * @param {string} text
 */
function constant(name, text) {
  const lines = text.match(/[^]{1,200}/gu) ?? [];
  // Escaped question marks keep "??=" from being read as a trigraph.
  const literals = lines.map((line) => JSON.stringify(line).replaceAll("?", "\\?"));
  return `const char ${name}[] =\n${literals.join("\n")};\n`;
}

const script = bundle("src/main.ts");
const notice = `/* This script includes parts of these packages:\n\n${notices(script.inputs)}*/\n`;
const source = [
  "/* Made by bundle.js from tools/viewer/src. */\n",
  constant("viewer_script", notice + script.text),
  constant("viewer_style", bundle("src/style.css").text),
];
writeFileSync(`${output}.new`, source.join("\n"));
renameSync(`${output}.new`, output);
