// The commyard tarball alone, and what is added to it later.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build, type BuildOptions } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { PNPM } from "../../scripts/setup/packages.mjs";
import { Application, createApplication } from "../support/application.ts";
import { ucx } from "../support/deps.ts";
import { isFullRun } from "../support/full-run.ts";

const ECHO = `
  import { connect, listen } from "commyard";
  async function echo(address) {
    const listener = await listen(address, async (comm) => {
      for await (const message of comm) await comm.write(message);
    });
    const comm = await connect(listener.contactAddress);
    await comm.write(new Float64Array(100_000).fill(1.5));
    console.log(comm.info.transports[0], (await comm.read()).at(-1));
    await comm.close();
    await listener.close();
  }
  (async () => {
    for (const address of ["tcp://127.0.0.1:0", "unix://", "auto://127.0.0.1:0", "shm://"])
      await echo(address).catch((error) => console.log(error.code, error.message));
  })();`;
const ALL_ECHOED = "tcp 1.5\nunix 1.5\nshm 1.5\nshm 1.5\n";

describe.each(isFullRun ? (["npm", "pnpm"] as const) : (["npm"] as const))(
  "under %s",
  (manager) => {
    let application: Application;
    beforeAll(async () => {
      application = await createApplication({ packages: ["commyard"], manager });
    }, 600_000);

    async function doctor(args: string[] = [], env = {}) {
      const { status, stdout } = await application.commyard(["doctor", "--json", ...args], env);
      const { findings } = JSON.parse(stdout);
      return { status, stdout, about: Object.fromEntries(findings.map((it) => [it.subject, it])) };
    }

    async function follow(advice: string) {
      const [program, ...args] = /Run "(.*?)"/.exec(advice)![1].split(" ");
      expect(program).toBe(manager);
      args.push("--prefer-offline", "--ignore-scripts");
      if (manager === "pnpm") await application.output("npx", ["--yes", PNPM, ...args]);
      else await application.output("npm", [...args, "--no-audit"]);
    }

    async function runBundled(target: Application, options: BuildOptions) {
      const outfile = join(target.directory, options.format === "cjs" ? "main.cjs" : "main.mjs");
      const entryPoints = [application.write("source.js", ECHO)];
      await build({ entryPoints, outfile, bundle: true, platform: "node", ...options });
      return target.output(process.execPath, [outfile]);
    }

    test("it has tcp, unix, auto and shm", async () => {
      expect(await application.node(ECHO)).toEqual({ status: 0, stdout: ALL_ECHOED, stderr: "" });
    });

    test("its types check", async () => {
      const program = `
      import { type Comm, connect, rpc, serve } from "commyard";
      import type { Link } from "commyard/backend";
      export const close = (it: Comm | Link) => it.close();
      const handlers = { add: ({ a, b }: { a: number; b: number }) => a + b };
      serve("tcp://127.0.0.1:0", handlers);
      export const sum: Promise<number> = rpc<typeof handlers>("").call("add", { a: 1, b: 2 });
      // @ts-expect-error
      connect("tcp://127.0.0.1:1", { timeoutMs: "soon" });`;
      const outcome = await application.checkTypes(program, "types.mts");
      expect(outcome).toEqual({ status: 0, stdout: "", stderr: "" });
    });

    test.each(["esm", "cjs"] as const)(
      "a lone %s bundle has the sockets, and says how to keep shm",
      async (format) => {
        expect(await runBundled(new Application(), { format })).toMatch(
          /^tcp 1.5\nunix 1.5\ntcp 1.5\nERR_BACKEND_UNAVAILABLE .*--external:commyard/,
        );
      },
    );

    test.each([[["commyard"]], [[]]])(
      "a bundle beside the installed package has shm, with %j external",
      async (external) => {
        const target = new Application();
        target.write("package.json", { name: "deployed", dependencies: { commyard: "*" } });
        symlinkSync(...([application, target].map(modulesOf) as [string, string]));
        expect(await runBundled(target, { format: "esm", external })).toBe(ALL_ECHOED);
      },
    );

    test("doctor passes, and a part that it or a command names works once it is added", async () => {
      const { status, about } = await doctor();
      expect(status).toBe(0);
      expect(about["shm://"].status).toBe("ok");
      for (const part of ["ucxx", "gpu", "@commyard/dask", "@commyard/conformance"])
        expect(about[part]).toMatchObject({ status: "note", fix: expect.stringContaining(".tgz") });

      application.write(
        "rank.mjs",
        `import { joinCluster } from "@commyard/cluster";
       const member = await joinCluster();
       console.log("joined");
       await member.close();`,
      );
      const launch = () => application.commyard(["launch", "--workers", "1", "rank.mjs"]);
      const refusal = await launch();
      expect(refusal).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("needs @commyard/cluster"),
      });
      await follow(refusal.stderr);
      expect(await launch()).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("joined"),
      });

      await follow(about.ucxx.fix);
      expect((await doctor(["ucx"], { COMMYARD_UCX__LIBRARY: ucx().library })).status).toBe(0);
    }, 300_000);

    // From here on, core is also installed beside it.
    test.each([
      ["commyard", "@commyard/core"],
      ["@commyard/core", "commyard"],
    ])("%s and %s have one registry, and it has shm", async (first, second) => {
      const outcome = await application.node(`
      const first = await import("${first}");
      await (await first.listen("shm://", () => {})).close();
      const second = await import("${second}");
      first.register({ name: "pigeon", contract: "^1.0.0", protocols: ["pigeon"] }, { initialize() {} });
      console.log((await second.resolveProtocol("pigeon")).backend, first.Opaque === second.Opaque);`);
      expect(outcome).toEqual({ status: 0, stdout: "pigeon true\n", stderr: "" });
    });

    test("doctor warns of a part of another version", async () => {
      application.write("node_modules/@commyard/arrow/package.json", {
        name: "@commyard/arrow",
        version: "0.0.9",
      });
      const { about } = await doctor(["inproc"]);
      expect(about["@commyard/arrow"]).toMatchObject({
        status: "warning",
        summary: expect.stringContaining("0.0.9"),
      });
    });

    test("on macOS doctor passes, and advises nothing that needs Linux", async () => {
      const pretend = 'Object.defineProperty(process, "platform", { value: "darwin" });';
      const env = { NODE_OPTIONS: `--require ${application.write("darwin.cjs", pretend)}` };
      const { status, stdout, about } = await doctor([], env);
      for (const subject of ["shm://", "ucx://", "ucx-legacy", "gpu"])
        expect(about[subject]).toMatchObject({
          status: "note",
          summary: expect.stringContaining("Linux only"),
        });
      expect(stdout).not.toMatch(/build-native|commyard-(ucx|cuda)/);
      expect(status).toBe(0);
      expect((await doctor(["shm"], env)).status).toBe(1);
    });
  },
);

test("it installs in one command with the scoped package of the command", async () => {
  const application = await createApplication({ packages: ["commyard", "cli"] });
  expect(await application.commyard(["doctor", "tcp"])).toMatchObject({ status: 0 });
}, 300_000);

function modulesOf({ directory }: Application) {
  return join(directory, "node_modules");
}
