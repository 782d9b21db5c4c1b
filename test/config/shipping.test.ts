import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { derivedFiles } from "../../scripts/config-reference.mjs";
import { Application } from "../support/application.ts";

const INTERNAL = fileURLToPath(
  new URL("../../packages/core/dist/bundle/internal.js", import.meta.url),
);
const IMPORT = `import { loadSettings } from ${JSON.stringify(INTERNAL)};`;

const apartFromThisMachine = ({ directory }: Application) => ({
  HOME: directory,
  DASK_ROOT_CONFIG: directory + "/etc",
});

test("the JSON Schema and the manual's table follow the schema", () => {
  for (const [file, text] of derivedFiles()) {
    expect(readFileSync(file, "utf8"), "Run node scripts/config-reference.mjs").toBe(text);
  }
});

test("the YAML parser loads only when a file has settings for us", async () => {
  const application = new Application();
  const isParserLoaded = async () => {
    const source = `${IMPORT}
      import { createRequire } from "node:module";
      loadSettings({ root: "." });
      console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => /yaml/.test(file)));`;
    return JSON.parse((await application.node(source, apartFromThisMachine(application))).stdout);
  };
  application.write(".config/dask/distributed.yaml", "# distributed:\narray: {chunk-size: 1MB}");
  expect(await isParserLoaded()).toBe(false);
  application.write("commyard.yaml", "shard: 1MB");
  expect(await isParserLoaded()).toBe(true);
});

test.each([
  ["esm", "bundle.mjs"],
  ["cjs", "bundle.cjs"],
] as const)("a %s bundle has the readers that load on demand", async (format, name) => {
  const application = new Application();
  application.write("commyard.yaml", "shard: 1MB");
  const main = `${IMPORT}
    const settings = loadSettings({ root: "." });
    console.log(String(settings.config.shard), settings.config.interface.join());
    try {
      settings.with({ sahrd: 1 });
    } catch (error) {
      console.log(error.message);
    }`;
  await build({
    entryPoints: [application.write("main.js", main)],
    outfile: `${application.directory}/${name}`,
    bundle: true,
    platform: "node",
    format,
    logLevel: "error",
  });
  const env = { ...apartFromThisMachine(application), COMMYARD_INTERFACE: "['ib0', 'lo']" };
  expect(await application.output(process.execPath, [name], env)).toMatch(
    /^1000000 ib0,lo\n.*Did you mean shard\?\n$/,
  );
});
