import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createRegistry } from "@commyard/core";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { linkedApplication, overTcp, writePlugin } from "./plugin-package.ts";
import { coded } from "./support.ts";

const registryOf = ({ directory }: Application) => createRegistry({ root: directory, env: {} });

const ROUND_TRIP = `
  const listener = await listen("tcp://127.0.0.1:0", async (comm) => comm.write(await comm.read()));
  const comm = await connect(listener.contactAddress);
  await comm.write("hello");
  const reply = await comm.read();
  await comm.close();
  await listener.close();`;

describe("discovery", () => {
  test("reads a manifest without running the package", async () => {
    const registry = registryOf(
      linkedApplication({ loud: { source: 'throw new Error("it ran")' } }),
    );
    expect(await registry.resolve("loud")).toMatchObject({
      candidates: [{ package: "loud", version: "1.2.3" }],
    });
    await expect(registry.initialize({ protocol: "loud" })).rejects.toEqual(
      coded("ERR_BACKEND_UNAVAILABLE", "loud@1.2.3 is installed but failed to load: it ran"),
    );
  });

  test("a plugin outranks a built-in backend for its protocol", async () => {
    const application = linkedApplication({
      fast: { manifest: { protocols: { tcp: { priority: 1 } } } },
    });
    const { stdout } = await application.node(`
      import { connect, listen } from "@commyard/core";
      ${ROUND_TRIP}
      console.log(reply, comm.info.backend);`);
    expect(stdout).toBe("hello fast\n");
  });

  test("broken manifests spoil only the protocols that they claim", async () => {
    const application = linkedApplication({
      sound: {},
      typo: { manifest: { priority: "high" } },
      keys: { manifest: { settings: { size: 1 } } },
      blank: { packageJson: { commyard: true } },
      torn: {},
    });
    application.write("node_modules/torn/package.json", '{ "name": "to');
    const registry = registryOf(application);
    for (const protocol of ["tcp", "sound"]) await registry.initialize({ protocol });
    await expect(registry.resolve("typo")).rejects.toEqual(
      coded("ERR_BACKEND_UNAVAILABLE", '"priority"'),
    );
    await expect(registry.resolve("keys")).rejects.toEqual(
      coded("ERR_BACKEND_UNAVAILABLE", '"size"'),
    );
    await expect(registry.resolve("blank")).rejects.toEqual(
      coded("ERR_UNKNOWN_PROTOCOL", "blank@1.2.3 is broken"),
    );
    await expect(registry.resolve("torn")).rejects.toEqual(
      coded("ERR_UNKNOWN_PROTOCOL", "torn/package.json cannot be read"),
    );
  });

  test("loads CommonJS, and a package.json with a byte order mark", async () => {
    const application = linkedApplication({
      old: {
        source: "module.exports = (() => ({ initialize: () => ({ dial() {}, listen() {} }) }))();",
        packageJson: { type: "commonjs", exports: undefined, main: "backend" },
      },
    });
    const file = "node_modules/old/package.json";
    application.write(file, `\uFEFF${readFileSync(join(application.directory, file), "utf8")}`);
    const { stdout } = await application.node(`
      import { initialize } from "@commyard/core";
      console.log((await initialize({ protocol: "old" })).backend);`);
    expect(stdout).toBe("old\n");
  });

  test("follows a library that builds on commyard, and leaves undeclared packages alone", async () => {
    const application = linkedApplication({
      library: {
        packageJson: { commyard: undefined, dependencies: { "@commyard/core": "*", inner: "*" } },
      },
    });
    writePlugin(application, "node_modules/library/node_modules/inner", "inner");
    writePlugin(application, "node_modules/stray", "stray");
    const registry = registryOf(application);
    expect(await registry.resolve("inner")).toMatchObject({ backend: "inner" });
    await expect(registry.resolve("stray")).rejects.toEqual(coded("ERR_UNKNOWN_PROTOCOL"));
  });

  test("is anchored at the entry script, wherever that is run from", async () => {
    const application = linkedApplication({ mine: {} });
    application.write("commyard.json", { protocol: "mine" });
    application.write("dist/package.json", { type: "module" });
    const main = application.write(
      "dist/main.js",
      `import { resolveProtocol } from "@commyard/core";
       console.log((await resolveProtocol()).backend);
       console.log(await resolveProtocol("other").catch((error) => error.code));`,
    );
    const elsewhere = linkedApplication({ other: {} });
    const env = { NODE_PATH: join(elsewhere.directory, "node_modules") };
    expect(await elsewhere.output(process.execPath, [main], env)).toBe(
      "mine\nERR_UNKNOWN_PROTOCOL\n",
    );
  });

  test("a root that is not a folder is refused", () => {
    const root = join(new Application().directory, "missing");
    expect(() => createRegistry({ root })).toThrow(coded("ERR_BAD_ARGUMENT", "not a folder"));
  });
});

describe("what a first TCP connection costs a process", () => {
  const FOOTPRINT = `
    import { Session } from "node:inspector";
    const scripts = [];
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => scripts.push(params.url));
    session.post("Debugger.enable");
    const addons = [];
    const { dlopen } = process;
    process.dlopen = (module, file, ...rest) => (addons.push(file), dlopen(module, file, ...rest));
    globalThis.__awaiter = "the application's own";
    const names = () => [...Object.getOwnPropertyNames(globalThis), ...Object.getOwnPropertyNames(Reflect)];
    const before = names();

    const { connect, listen } = await import("@commyard/core");
    ${ROUND_TRIP}
    console.log(JSON.stringify({
      addons,
      yaml: scripts.some((url) => url.includes("/node_modules/") && url.includes("yaml")),
      otherBackends: scripts.filter((url) => url.includes("/unused/")),
      newGlobals: names().filter((name) => !before.includes(name)),
      awaiter: globalThis.__awaiter,
    }));`;

  test("no native code, no other backend, no globals, and no YAML parser without a file", async () => {
    const application = linkedApplication({ unused: { source: overTcp() } });
    const env = { HOME: application.directory, DASK_ROOT_CONFIG: application.directory };
    const footprint = async () => JSON.parse((await application.node(FOOTPRINT, env)).stdout);
    const bare = {
      addons: [],
      otherBackends: [],
      newGlobals: [],
      awaiter: "the application's own",
    };
    expect(await footprint()).toEqual({ ...bare, yaml: false });
    application.write("commyard.yaml", "protocol: tcp\n");
    expect(await footprint()).toEqual({ ...bare, yaml: true });
  });
});

test("a bundle of core leaves no helpers on globalThis either", async () => {
  const main = linkedApplication().write(
    "main.js",
    `import { resolveProtocol } from "@commyard/core";
     console.log((await resolveProtocol("inproc")).backend, "__extends" in globalThis);`,
  );
  const deployed = new Application();
  const outfile = join(deployed.directory, "bundle.mjs");
  await build({ entryPoints: [main], bundle: true, platform: "node", format: "esm", outfile });
  expect(await deployed.output(process.execPath, [outfile])).toBe("inproc false\n");
});
