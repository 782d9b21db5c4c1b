import { join } from "node:path";
import { build, type BuildOptions } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { Application, createApplication } from "../support/application.ts";

let source: Application;
beforeAll(async () => {
  source = await createApplication({ packages: ["core", "tcp", "ucxx"] });
});

/** Bundles a program into a folder that has no node_modules, and runs it there. */
async function runBundled(program: string, options: BuildOptions = {}) {
  const target = new Application();
  const outfile = join(target.directory, options.format === "cjs" ? "main.cjs" : "main.mjs");
  const { metafile, warnings } = await build({
    entryPoints: [source.write("main.js", program)],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    logLevel: "silent",
    ...options,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  return { ...(await target.run(process.execPath, [outfile])), inputs, warnings };
}

describe("a bundle of core and tcp", () => {
  const program = `
    import { connect, listen, register } from "@commyard/core";
    import * as tcp from "@commyard/tcp";
    import manifest from "@commyard/tcp/package.json" with { type: "json" };

    async function main() {
      register(manifest, tcp);
      const listener = await listen("tcp://127.0.0.1:0", async (comm) => {
        for await (const message of comm) await comm.write(message);
      });
      const comm = await connect(listener.contactAddress);
      await comm.write({ values: new Float64Array(100_000).fill(1.5) });
      const { values } = await comm.read();
      console.log(comm.info.backend, values instanceof Float64Array, values.length, values.at(-1));
      await comm.close();
      await listener.close();
    }
    main();`;

  test.each([
    { format: "esm", minify: false },
    { format: "esm", minify: true },
    { format: "cjs", minify: true },
  ] as const)(
    "exchanges messages with no native code ($format, minify $minify)",
    async (options) => {
      const bundle = await runBundled(program, options);
      expect(bundle).toMatchObject({ status: 0, stdout: "tcp true 100000 1.5\n", stderr: "" });
      expect(bundle.warnings.map(({ text }) => text)).toEqual([]);
      expect(
        bundle.inputs.filter((file) => /\.node$|@commyard\/ucx|msgpackr-extract/.test(file)),
      ).toEqual([]);
    },
  );

  test("says to register a backend that was left out", async () => {
    const { stdout } = await runBundled(`
      import { listen } from "@commyard/core";
      await listen("tcp://127.0.0.1:0", () => {}).catch((error) => console.log(error.code, error.message));`);
    expect(stdout).toMatch(/^ERR_BACKEND_UNAVAILABLE .*register/s);
  });
});

describe("a bundle that uses ucx://", () => {
  const program = `
    import { listen, register } from "@commyard/core";
    import manifest from "@commyard/ucxx/package.json" with { type: "json" };
    register(manifest, () => import("@commyard/ucxx"));
    await listen("ucx://127.0.0.1:0", () => {}).catch((error) => console.log(error.code, error.message));`;

  test("reports that the addon was left behind", async () => {
    const { stdout } = await runBundled(program);
    expect(stdout).toMatch(/^ERR_BACKEND_UNAVAILABLE .*There is no commyard_ucx addon/s);
  });

  test("reports a backend that the bundler replaced with nothing", async () => {
    const empty = source.write("empty.js", "export default {};");
    const setup = (bundler) =>
      bundler.onResolve({ filter: /^@commyard\/ucxx$/ }, () => ({ path: empty }));
    const { stdout } = await runBundled(program, { plugins: [{ name: "alias", setup }] });
    expect(stdout).toMatch(/^ERR_BACKEND_UNAVAILABLE .*initialize/s);
  });
});
