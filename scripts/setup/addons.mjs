import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { run, say, which } from "./run.mjs";
import { digestOf, once } from "./stamps.mjs";
import { setUpUcx } from "./ucx.mjs";
import { root, tool } from "./workspace.mjs";

const native = join(root, "native");

/** The package that ships each addon. */
export const ADDONS = { ucx: "ucx-common", cuda: "cuda" };

function sourcesOf(addon) {
  const filesIn = (folder) =>
    existsSync(folder) ? readdirSync(folder).map((file) => join(folder, file)) : [];
  return [addon, "common"]
    .flatMap((folder) => filesIn(join(native, folder)))
    .filter((file) => /\.(cc|h|hpp|inc)$/.test(file));
}

/** Why no addon can be built here, if so. */
function missingToolchain() {
  if (process.platform !== "linux") return "they run on Linux only";
  if (!which("cmake")) return "cmake is not on PATH";
  if (!process.env.CXX && !["c++", "g++", "clang++"].some(which))
    return "no C++ compiler is on PATH";
  return undefined;
}

/** Builds an addon if its inputs changed, and puts it where `loadAddon` looks. Needs core built. */
async function buildAddon(addon, { ucx, sanitize = false }) {
  const sources = sourcesOf(addon);
  if (!sources.some((file) => file.startsWith(join(native, addon)))) return;
  const platform = pathToFileURL(join(root, "packages/core/dist/addon/platform.js"));
  const tag = (await import(platform)).platformTag();
  const file = `commyard_${addon}.node`;
  const folder = join(root, "packages", ADDONS[addon]);
  const build = join(native, "build", sanitize ? `${addon}-sanitized` : addon);
  const settings = [
    `--CDCOMMYARD_ADDONS=${addon}`,
    `--CDCOMMYARD_NODE=${process.execPath}`,
    `--CDCOMMYARD_SANITIZE=${sanitize ? "ON" : "OFF"}`,
    ...(addon === "ucx" ? [`--CDUCX_PREFIX=${ucx.prefix}`] : []),
  ];
  const cmakeJs = (command) =>
    run(tool("cmake-js"), [command, "--directory", native, "--out", build, ...settings]);

  // CMake keeps what it once found, so other settings start from an empty folder.
  once(join(build, "configured.json"), [build, settings, process.env.CXX], () => {
    rmSync(build, { recursive: true, force: true });
    cmakeJs("configure");
  });
  const inputs = digestOf([...sources, join(native, "CMakeLists.txt")]);
  once(join(build, "built.json"), inputs, () => {
    say(`compiling ${file}${sanitize ? " with sanitizers" : ""}`);
    cmakeJs("build");
    // An older result of `commyard build-native` would be loaded in its place.
    if (!sanitize) rmSync(join(folder, "build", tag), { recursive: true, force: true });
  });

  const target = join(folder, sanitize ? "build/sanitized" : `prebuilds/${tag}`, file);
  mkdirSync(dirname(target), { recursive: true });
  // Writing into a library that a process has loaded would crash that process.
  copyFileSync(join(build, "out", file), `${target}.new`);
  renameSync(`${target}.new`, target);
}

/** Builds the addons that can be built here. Returns the UCX that it used, if any. */
export async function buildAddons({ addons = Object.keys(ADDONS), sanitize = false } = {}) {
  const missing = missingToolchain();
  if (missing) {
    say(`going on without the UCX and CUDA addons: ${missing}`);
    return undefined;
  }
  const ucx = setUpUcx();
  for (const addon of addons) {
    if (addon !== "ucx" || ucx) await buildAddon(addon, { ucx, sanitize });
  }
  return ucx;
}
