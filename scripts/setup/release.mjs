// The released version, built from this repository's history, for the tests in test/release.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { exclusively } from "./lock.mjs";
import { run, say } from "./run.mjs";
import { once, recall } from "./stamps.mjs";
import { depsPath } from "./workspace.mjs";

const COMMIT = "59befdf78943beb6cf7792bb05600d7cfd3b41e4";
const NAME = COMMIT.slice(0, 7);

/** The release's own build steps. Its whole set-up would fetch a UCX of its own. */
const BUILD = `
  import { cpSync, writeFileSync } from "node:fs";
  import { basename, join } from "node:path";
  import { ADDONS, compileAddon, platformTag } from "./scripts/setup/addons.mjs";
  import { compileTypeScript, installPackages } from "./scripts/setup/packages.mjs";

  installPackages();
  compileTypeScript();
  const [prefix, library] = process.argv.slice(1);
  if (prefix !== undefined) {
    const definitions = { UCX_PREFIX: prefix, COMMYARD_WERROR: "OFF" };
    for (const [addon, folder] of Object.entries(ADDONS)) {
      const file = compileAddon(addon, { variant: "release", definitions });
      cpSync(file, join("packages", folder, "prebuilds", await platformTag(), basename(file)));
    }
    writeFileSync("packages/ucx-common/prebuilds/libucp-path", library);
  }`;

function archive() {
  try {
    return run("git", ["archive", COMMIT], { encoding: "buffer" });
  } catch (cause) {
    throw new Error(
      `the released commit ${NAME} cannot be read from this checkout's history, so test/release ` +
        `cannot run. In a shallow clone, run \`git fetch --unshallow\`. ${cause.message}`,
      { cause },
    );
  }
}

/** Builds the release in `.deps` against `ucx`, once. */
export function setUpRelease(ucx) {
  const directory = depsPath(`release-${NAME}`);
  const stamp = join(directory, "commyard-setup.json");
  const ucxPaths = ucx ? [ucx.prefix, ucx.library] : [];
  const inputs = [directory, BUILD, ...ucxPaths];
  const build = () => {
    const input = archive();
    say(`building the release ${NAME} in ${directory}`);
    rmSync(directory, { recursive: true, force: true });
    mkdirSync(directory);
    run("tar", ["-x"], { cwd: directory, input });
    run(process.execPath, ["--input-type=module", "-e", BUILD, ...ucxPaths], { cwd: directory });
    return { release: directory };
  };
  return (
    recall(stamp, inputs) ?? exclusively(`${directory}.lock`, () => once(stamp, inputs, build))
  );
}
