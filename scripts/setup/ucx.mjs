import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { conda } from "./conda.mjs";
import { debian, libraryFolder, relocate } from "./debian.mjs";
import { provide } from "./provide.mjs";
import { run, say, which } from "./run.mjs";
import { root } from "./workspace.mjs";

const OLDEST_MINOR = 13;

export const HOW_TO_GET_UCX =
  "To get UCX, install libucx-dev (Debian, Ubuntu) or ucx-devel (Fedora, RHEL), put micromamba " +
  "on PATH, or set UCX_HOME to the prefix of an installed UCX. Then run this again.";

/** The UCX under `prefix`, if both its headers and its library are there. */
function describe(prefix, library) {
  const header = join(prefix, "include/ucp/api/ucp_version.h");
  library ??= ["lib", "lib64"].map((lib) => join(prefix, lib, "libucp.so.0")).find(existsSync);
  if (!library || !existsSync(header)) return undefined;
  const minor = Number(/define UCP_API_MINOR\s+(\d+)/.exec(readFileSync(header, "utf8"))?.[1]);
  return {
    version: `1.${minor}`,
    minor,
    prefix,
    library,
    perftest: join(prefix, "bin/ucx_perftest"),
  };
}

/** Where the compiler finds libucp, which covers the folders named after the CPU. */
function systemLibrary() {
  const compiler = which("c++");
  const path = compiler && run(compiler, ["-print-file-name=libucp.so.0"]).trim();
  return path && isAbsolute(path) ? resolve(path) : undefined;
}

function installedUcx() {
  const { UCX_HOME, CONDA_PREFIX } = process.env;
  if (UCX_HOME) {
    const ucx = describe(resolve(UCX_HOME));
    if (ucx?.minor >= OLDEST_MINOR) return ucx;
    const found = ucx ? `UCX ${ucx.version}` : "no include/ucp/api/ucp.h and lib/libucp.so.0";
    throw new Error(`UCX_HOME is ${UCX_HOME}, which has ${found}. UCX 1.13 or later is needed.`);
  }
  const candidates = [
    describe("/usr/local"),
    describe("/usr", systemLibrary()),
    CONDA_PREFIX && describe(CONDA_PREFIX),
  ];
  return candidates.filter(Boolean).find((ucx) => {
    if (ucx.minor < OLDEST_MINOR)
      say(`UCX ${ucx.version} in ${ucx.prefix} is too old; not using it`);
    return ucx.minor >= OLDEST_MINOR;
  });
}

function checked(ucx) {
  if (!(ucx?.minor >= OLDEST_MINOR)) throw new Error("it has no UCX 1.13 or later");
  run(join(ucx.prefix, "bin/ucx_info"), ["-v"]);
  return ucx;
}

const fromConda = (version) => ({
  source: conda,
  packages: [`ucx=${version}`],
  finish: (directory) => checked(describe(directory)),
});

const fromDebian = {
  source: debian,
  packages: ["libucx0", "libucx-dev", "ucx-utils", "patchelf"],
  finish(directory) {
    const libraries = libraryFolder(directory);
    relocate(directory, [libraries, join(libraries, "ucx"), join(directory, "usr/bin")]);
    return checked(describe(join(directory, "usr"), join(libraries, "libucp.so.0")));
  },
};

/** The UCX to build against and run on: an installed one, else an unpacked one, else undefined. */
export function setUpUcx() {
  let ucx = installedUcx();
  try {
    ucx ??= provide("ucx", [fromConda("1.22"), fromDebian]);
  } catch (error) {
    say(`${error.message}\nGoing on without ucx://. ${HOW_TO_GET_UCX}`);
  }
  // The UCX backends read this file before they ask the dynamic loader.
  const pointer = join(root, "packages/ucx-common/prebuilds/libucp-path");
  mkdirSync(dirname(pointer), { recursive: true });
  if (ucx) writeFileSync(pointer, `${ucx.library}\n`);
  else rmSync(pointer, { force: true });
  return ucx;
}

/** A UCX from the other end of the supported range than `ucx`, where one can be had. */
export function setUpSecondUcx(ucx) {
  return ucx?.minor === OLDEST_MINOR && !conda.missing()
    ? provide("ucx", [fromConda("1.22"), fromDebian])
    : provide("ucx-oldest", [fromDebian, fromConda(`1.${OLDEST_MINOR}`)]);
}
