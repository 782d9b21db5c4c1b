import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { run, say, which } from "./run.mjs";
import { digestOf, once } from "./stamps.mjs";
import { setUpUcx } from "./ucx.mjs";
import { root, tool } from "./workspace.mjs";

const native = join(root, "native");

/** The package that ships each addon. */
export const ADDONS = { ucx: "ucx-common", cuda: "cuda", shm: "shm" };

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

/** The folder name of this platform's addons. Needs core built. */
export async function platformTag() {
  const platform = await import(pathToFileURL(join(root, "packages/core/dist/addon/platform.js")));
  return platform.platformTag();
}

/**
 * Compiles an addon unless its inputs are unchanged, and returns the file. Each `variant` has its
 * own build folder, and `definitions` are for CMake.
 */
export function compileAddon(addon, { variant, definitions }) {
  const build = join(native, "build", `${addon}-${variant}`);
  const settings = Object.entries({
    COMMYARD_ADDONS: addon,
    COMMYARD_NODE: process.execPath,
    ...definitions,
  }).map(([name, value]) => `--CD${name}=${value}`);
  const cmakeJs = (command) =>
    run(tool("cmake-js"), [command, "--directory", native, "--out", build, ...settings]);

  // CMake keeps what it once found, so other settings start from an empty folder.
  once(join(build, "configured.json"), [build, settings, process.env.CXX], () => {
    rmSync(build, { recursive: true, force: true });
    cmakeJs("configure");
  });
  const inputs = digestOf([...sourcesOf(addon), join(native, "CMakeLists.txt")]);
  once(join(build, "built.json"), inputs, () => {
    say(`compiling the ${addon} addon (${variant})`);
    cmakeJs("build");
  });
  return join(build, "out", `commyard_${addon}.node`);
}

/** Puts an addon where `loadAddon` looks for it. */
async function install(addon, file, sanitized) {
  const tag = await platformTag();
  const folder = join(root, "packages", ADDONS[addon]);
  const target = join(folder, sanitized ? "build/sanitized" : `prebuilds/${tag}`, basename(file));
  if (existsSync(target) && readFileSync(target).equals(readFileSync(file))) return;
  mkdirSync(dirname(target), { recursive: true });
  // Writing into a library that a process has loaded would crash that process.
  copyFileSync(file, `${target}.new`);
  renameSync(`${target}.new`, target);
  // An older result of `commyard build-native` would be loaded in its place.
  if (!sanitized) rmSync(join(folder, "build", tag), { recursive: true, force: true });
}

/** Builds the addons that can be built here. Returns the UCX that it used. `strict` is -Werror. */
export async function buildAddons({
  addons = Object.keys(ADDONS),
  sanitize = false,
  strict = true,
} = {}) {
  const missing = missingToolchain();
  if (missing) {
    say(`going on without the addons: ${missing}`);
    return undefined;
  }
  const ucx = setUpUcx();
  for (const addon of addons) {
    if (!existsSync(join(native, addon)) || (addon === "ucx" && !ucx)) continue;
    const file = compileAddon(addon, {
      variant: sanitize ? "sanitized" : "release",
      definitions: {
        COMMYARD_SANITIZE: sanitize ? "ON" : "OFF",
        ...(!strict && { COMMYARD_WERROR: "OFF" }),
        ...(addon === "ucx" && { UCX_PREFIX: ucx.prefix }),
      },
    });
    await install(addon, file, sanitize);
  }
  return ucx;
}
