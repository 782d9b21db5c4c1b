import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { machine } from "node:os";
import { join, relative } from "node:path";
import { run, which } from "./run.mjs";
import { depsPath } from "./workspace.mjs";

let listsAreFresh = false;

/** Runs apt-get with the system's sources, but with lists and a cache of our own. */
function aptGet(args, cwd) {
  const state = depsPath("apt");
  mkdirSync(join(state, "lists/partial"), { recursive: true });
  // The system's hooks clean and notify outside our folder.
  const hooks = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"];
  const settings = join(state, "apt.conf");
  writeFileSync(settings, hooks.map((hook) => `#clear APT::Update::${hook};\n`).join(""));
  const options = [`Dir::State::Lists=${join(state, "lists")}`, `Dir::Cache=${state}`];
  return run("apt-get", ["-c", settings, ...options.flatMap((o) => ["-o", o]), ...args], {
    cwd,
    env: { LC_ALL: "C" },
  });
}

/** Debian's packages, and the dependencies that the system lacks, unpacked without root. */
export const debian = {
  name: "Debian's packages",
  missing: () => (which("apt-get") && which("dpkg") ? undefined : "apt-get is not on PATH"),
  unpack(directory, packages) {
    if (!listsAreFresh) aptGet(["update"]);
    listsAreFresh = true;
    const plan = aptGet(["install", "--simulate", "--no-install-recommends", ...packages]);
    const lacking = [...plan.matchAll(/^Inst (\S+)/gm)].map((match) => match[1]);
    const downloads = join(directory, "downloads");
    mkdirSync(downloads, { recursive: true });
    aptGet(["download", ...new Set([...packages, ...lacking])], downloads);
    for (const file of readdirSync(downloads))
      run("dpkg", ["-x", join(downloads, file), directory]);
    rmSync(downloads, { recursive: true });
  },
};

const TRIPLET = `${machine().replace("ppc", "powerpc")}-linux-gnu`;

export const libraryFolder = (directory) => join(directory, "usr/lib", TRIPLET);

/** The folders of the unpacked libraries. Older packages still install outside /usr. */
export const libraryPath = (directory) => [
  libraryFolder(directory),
  join(directory, "lib", TRIPLET),
];

/**
 * Debian's binaries look for their libraries in the system's folders. This points them at the
 * unpacked ones, so that they load without LD_LIBRARY_PATH. Needs patchelf among the packages.
 */
export function relocate(directory, folders) {
  const patchelf = join(directory, "usr/bin/patchelf");
  for (const folder of folders.filter(existsSync)) {
    const origin = libraryPath(directory)
      .map((path) => `$ORIGIN/${relative(folder, path)}`)
      .join(":");
    const binaries = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /\.so(\.|$)|^ucx_/.test(entry.name))
      .map((entry) => join(folder, entry.name));
    if (binaries.length > 0) run(patchelf, ["--set-rpath", origin, ...binaries]);
  }
}

/**
 * Writes a script that starts an unpacked program with the variables it needs to find its files.
 * A search path goes in front of the caller's.
 */
export function writeLauncher(file, program, variables) {
  const word = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const exports = Object.entries(variables).map(([name, value]) => {
    const inherited = name.endsWith("PATH") ? `"\${${name}:+:$${name}}"` : "";
    return `export ${name}=${word(value)}${inherited}\n`;
  });
  const script = `#!/bin/sh\n${exports.join("")}exec ${word(program)} "$@"\n`;
  writeFileSync(file, script, { mode: 0o755 });
  return file;
}
