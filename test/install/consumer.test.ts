// What a user gets in an empty project, by each way of installing.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { packageFolders } from "../../scripts/setup/packages.mjs";
import { depsPath } from "../../scripts/setup/workspace.mjs";
import { Application, createApplication } from "../support/application.ts";
import { repositoryRoot, ucx } from "../support/deps.ts";
import { isFullRun } from "../support/full-run.ts";

/** Installs from a repository of the working tree, so that uncommitted changes are tested too. */
async function installFromGit() {
  const repository = new Application();
  const git = (...args: string[]) =>
    repository.output("git", args, {
      GIT_DIR: join(repository.directory, ".git"),
      GIT_WORK_TREE: repositoryRoot,
      GIT_CONFIG_GLOBAL: "/dev/null",
    });
  await repository.output("git", ["init"]);
  await git("add", "--all");
  // Set-up has just compiled these with the same script. Without a compiler the install keeps them.
  if (!isFullRun) await git("add", "--force", ":(glob)packages/*/prebuilds/*/*.node");
  await git("-c", "user.name=test", "-c", "user.email=", "commit", "--message=The working tree");

  const application = new Application();
  application.write("package.json", { name: "application", private: true, type: "module" });
  const url = `git+${pathToFileURL(repository.directory).href}`;
  await application.output("npm", ["install", "--prefer-offline", "--no-audit", url], {
    COMMYARD_SETUP_DEPS: depsPath(),
    ...(!isFullRun && { CXX: "false" }),
  });
  await application.output("npm", ["ls", "--all"]);
  return application;
}

const entryPoints = packageFolders().flatMap((folder) => {
  const { name, exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const subpaths = Object.keys(exports).filter((subpath) => exports[subpath].types);
  return subpaths.map((subpath) => name + subpath.slice(1));
});

describe.each([
  ["tarballs with npm", () => createApplication()],
  ["tarballs with pnpm", () => createApplication({ manager: "pnpm" })],
  ["git with npm", installFromGit],
])("installed from %s", (way, install) => {
  let application: Application;
  beforeAll(async () => {
    application = await install();
  }, 900_000);

  test("import and require() give the same module for every entry point", async () => {
    const script = application.write(
      "main.cjs",
      `(async () => {
        for (const name of ${JSON.stringify(entryPoints)}) {
          const required = require(name);
          const imported = await import(name);
          if (Object.keys(imported).every((key) => required[key] === imported[key])) console.log(name);
        }
      })();`,
    );
    const output = await application.output(process.execPath, [script]);
    expect(output.trim().split("\n")).toEqual(entryPoints);
  });

  test("commyard and the scoped packages are one", async () => {
    const { stdout } = await application.node(`
      import * as one from "commyard";
      import * as core from "@commyard/core";
      console.log(Object.keys(core).filter((name) => one[name] !== core[name]));`);
    expect(stdout).toBe("[]\n");
  });

  test("npx commyard talks over tcp, ucx and shm", async () => {
    const { status, stdout } = await application.commyard(["doctor", "tcp", "ucx", "shm"], {
      COMMYARD_UCX__LIBRARY: ucx().library,
    });
    expect(stdout.match(/(?<=ok +)\w+(?=:\/\/)/g), stdout).toEqual(["tcp", "ucx", "shm"]);
    expect(status).toBe(0);
  });

  test("the types check, in ES modules and in CommonJS", async () => {
    const program = `
      ${entryPoints.map((name, index) => `export * as entry${index} from "${name}";`).join("\n")}
      import { type Comm, connect } from "@commyard/core";
      export const comm: Promise<Comm> = connect("tcp://127.0.0.1:1", { timeoutMs: 1 });
      // @ts-expect-error
      connect("tcp://127.0.0.1:1", { timeoutMs: "soon" });

      import type { Config } from "@commyard/core/backend";
      declare module "@commyard/core/backend" {
        interface PluginConfig { pigeon: { flockSize: number } }
      }
      export const read = ({ plugins, ucx }: Config): number => plugins.pigeon.flockSize + ucx.spin;
      connect("pigeon://", { config: { plugins: { pigeon: { flockSize: 2 }, other: { a: 1 } } } });
      // @ts-expect-error
      connect("pigeon://", { config: { plugins: { pigeon: { flockSize: true } } } });`;
    const outcome = await application.checkTypes(program, "types.mts", "types.cts");
    expect(outcome).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  // pnpm is the strict one: it hides each dependency that a package does not declare.
  if (!isFullRun && !way.includes("pnpm")) return;

  test("npx commyard bench finds all that it needs", { timeout: 300_000 }, async () => {
    const { status, stdout, stderr } = await application.commyard(
      ["bench", "--quick", "--workloads", "arrays,1MiB", "--rounds", "1", "--json"],
      { COMMYARD_UCX__LIBRARY: ucx().library },
    );
    expect(status, stderr).toBe(0);
    const { results, unavailable } = JSON.parse(stdout);
    expect(unavailable).toEqual([]);
    expect(results.map(({ name }) => name)).toEqual([
      "node:net",
      "tcp",
      "ucx",
      "shm",
      "node:net+json",
      "fork",
      "node:net+unix",
    ]);
  });
});
