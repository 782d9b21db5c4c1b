// The set-up's decisions, on a copy of scripts/ with a PATH of the test's own.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { platformTag } from "@commyard/core/internal";
import { PLATFORMS } from "../../scripts/pack/compilers.mjs";
import { Application } from "../support/application.ts";
import { repositoryRoot, ucx } from "../support/deps.ts";

function checkout() {
  const copy = new Application();
  cpSync(join(repositoryRoot, "scripts"), join(copy.directory, "scripts"), { recursive: true });
  return copy;
}

const BARE = { PATH: "", UCX_HOME: "", CONDA_PREFIX: "", COMMYARD_SETUP_DEPS: "" };

describe("finding UCX", () => {
  const setUp = (copy: Application, env = {}) =>
    copy.node(
      `import { main } from "./scripts/setup/run.mjs";
       import { setUpUcx } from "./scripts/setup/ucx.mjs";
       await main(() => console.log(setUpUcx()?.version ?? "none"));`,
      { ...BARE, ...env },
    );
  const pointer = (copy: Application) =>
    join(copy.directory, "packages/ucx-common/prebuilds/libucp-path");

  function ucxOfVersion(copy: Application, minor: number) {
    copy.write("ucx/include/ucp/api/ucp_version.h", `#define UCP_API_MINOR    ${minor}\n`);
    copy.write("ucx/lib64/libucp.so.0", "");
    return join(copy.directory, "ucx");
  }

  test("takes UCX_HOME, and records its library for the backends", async () => {
    const copy = checkout();
    const UCX_HOME = ucxOfVersion(copy, 17);
    expect(await setUp(copy, { UCX_HOME })).toEqual({ status: 0, stdout: "1.17\n", stderr: "" });
    expect(readFileSync(pointer(copy), "utf8")).toBe(`${UCX_HOME}/lib64/libucp.so.0\n`);
  });

  test("refuses a UCX_HOME that is too old or has no UCX", async () => {
    const copy = checkout();
    const old = await setUp(copy, { UCX_HOME: ucxOfVersion(copy, 12) });
    expect(old).toMatchObject({ status: 1, stderr: expect.stringMatching(/UCX_HOME.*UCX 1\.12/) });
    const empty = await setUp(copy, { UCX_HOME: copy.directory });
    expect(empty).toMatchObject({ status: 1, stderr: expect.stringContaining("libucp.so.0") });
  });

  test("with no source of UCX, goes on and says how to get it", async () => {
    const copy = checkout();
    const { status, stdout, stderr } = await setUp(copy);
    expect(status).toBe(0);
    const isInstalled = ["/usr", "/usr/local"].includes(ucx().prefix) && stdout !== "none\n";
    expect(existsSync(pointer(copy))).toBe(isInstalled);
    expect(/Going on without ucx:\/\/.*libucx-dev/.test(stderr)).toBe(!isInstalled);
  });
});

describe("unpacking a program", () => {
  /** Each source logs its use to stdout. The first always fails. */
  const provide = (copy: Application, secondSource = "") =>
    copy.node(
      `import { provide } from "./scripts/setup/provide.mjs";
       const recipe = (name, unpack) => ({
         source: { name, missing() {}, unpack() { console.log(name); unpack(); } },
         packages: ["sample"],
         finish: () => ({ from: name }),
       });
       const recipes = [
         recipe("first", () => { throw new Error("offline"); }),
         recipe("second", () => { ${secondSource} }),
       ];
       console.log("from", provide("sample", recipes).from);`,
      BARE,
    );

  test("falls back to the next source, and a repeat does no work", async () => {
    const copy = checkout();
    expect((await provide(copy)).stdout).toBe("first\nsecond\nfrom second\n");
    expect((await provide(copy)).stdout).toBe("from second\n");
  });

  test("gives every source's reason when none works", async () => {
    const { status, stderr } = await provide(checkout(), `throw new Error("no such package")`);
    expect(status).toBe(1);
    expect(stderr).toContain("first: offline\n  second: no such package");
  });

  test("starts again after a run that was killed", async () => {
    const copy = checkout();
    expect((await provide(copy, `process.kill(process.pid, "SIGKILL")`)).status).toBe("SIGKILL");
    expect((await provide(copy)).stdout).toBe("first\nsecond\nfrom second\n");
  });

  test("runs at the same time unpack it once", async () => {
    const copy = checkout();
    const slowly = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500)";
    const outcomes = await Promise.all([1, 2, 3].map(() => provide(copy, slowly)));
    expect(outcomes.map(({ stdout }) => stdout).sort()).toEqual([
      "first\nsecond\nfrom second\n",
      "from second\n",
      "from second\n",
    ]);
  });
});

test("pack names each platform whose compiler cannot be had, and goes on", async () => {
  const copy = checkout();
  const [own, platform] = [platformTag(), "packages/core/dist/addon/platform.js"];
  copy.write("package.json", { type: "module" });
  cpSync(join(repositoryRoot, platform), join(copy.directory, platform));
  copy.write(`packages/shm/prebuilds/${own}/commyard_shm.node`, "");
  const { status, stderr } = await copy.node(
    `import { makeAddonsPortable } from "./scripts/pack/portable.mjs";
     await makeAddonsPortable("packages");`,
    BARE,
  );
  const leftOut = stderr.match(/(?<=The addons for )\S+(?= are left out: .*build-native)/g);
  expect(leftOut, stderr).toEqual(PLATFORMS.filter((tag) => tag !== own));
  expect(stderr).toContain(`The addons for ${own} are packed as this system's compiler built them`);
  expect(stderr).toContain("none of micromamba, mamba and conda is on PATH");
  expect(status).toBe(0);
});
