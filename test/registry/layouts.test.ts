// Discovery in the layouts that package managers make, with core itself inside node_modules.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { createRegistry } from "@commyard/core";
import { describe, expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";
import { linkedApplication, type Plugin, writePlugin } from "./plugin-package.ts";
import { coded, watchWarnings } from "./support.ts";

/** Copies one of commyard's packages as it ships. Only core's libraries stay in the checkout. */
function install(into: Application, name: string, modules: string) {
  const [from, to] = [
    join(repositoryRoot, "packages", name),
    join(into.directory, modules, "@commyard", name),
  ];
  for (const entry of [
    "package.json",
    "dist/bundle",
    ...(name === "core" ? ["libraries.cjs"] : []),
  ]) {
    cpSync(join(from, entry), join(to, entry), { recursive: true });
  }
  if (name === "core") symlinkSync(join(from, "node_modules"), join(to, "node_modules"));
}

function link(into: Application, path: string, target: string) {
  mkdirSync(dirname(join(into.directory, path)), { recursive: true });
  symlinkSync(join(into.directory, target), join(into.directory, path));
}

function writeLibrary(into: Application, folder: string, needs: string[], source = "", more = {}) {
  const dependencies = Object.fromEntries(needs.map((name) => [name, "*"]));
  const name = folder.split("/").at(-1);
  into.write(`${folder}/package.json`, {
    name,
    type: "module",
    main: "index.js",
    dependencies,
    ...more,
  });
  return into.write(`${folder}/index.js`, source);
}

/** Prints the backend of each protocol on the command line, or why there is none. */
const RESOLVE = `
  import { initialize } from "@commyard/core";
  for (const protocol of process.env.PROTOCOLS.split(" ")) {
    console.log(await initialize({ protocol: protocol === "-" ? undefined : protocol }).then(
      ({ protocol, backend }) => protocol + "=" + backend,
      (error) => error.code,
    ));
  }`;

async function resolveFrom(directory: string, args: string[], protocols: string, env = {}) {
  const { stdout, stderr } = await new Application(directory).run(process.execPath, args, {
    PROTOCOLS: protocols,
    ...env,
  });
  return { backends: stdout.trim().split("\n"), stderr };
}

/** app → mid → lib → commyard, as pnpm lays it out when it hoists nothing. */
function isolatedLayout() {
  const application = new Application();
  const store = (name: string) => `node_modules/.pnpm/${name}/node_modules`;
  writeLibrary(application, ".", ["mid"], 'import "mid";', { name: "app" });
  writeLibrary(application, `${store("mid")}/mid`, ["lib", "far"], 'import "lib";');
  const needs = ["@commyard/core", "@commyard/tcp", "near"];
  writeLibrary(application, `${store("lib")}/lib`, needs, RESOLVE);
  for (const name of ["core", "tcp"]) install(application, name, store(name));
  for (const name of ["near", "far"]) writePlugin(application, `${store(name)}/${name}`, name);
  link(application, "node_modules/mid", `${store("mid")}/mid`);
  const edges = { mid: ["lib", "far"], lib: needs, tcp: [needs[0]], near: needs, far: needs };
  for (const [from, names] of Object.entries(edges)) {
    for (const name of names.filter((other) => other !== from)) {
      link(application, `${store(from)}/${name}`, `${store(name.split("/").at(-1))}/${name}`);
    }
  }
  return application;
}

test("a backend is found however deep the library that brought it", async () => {
  const { directory } = isolatedLayout();
  expect(await resolveFrom("/", [directory], "tcp near far")).toEqual({
    backends: ["tcp=tcp", "near=near", "far=far"],
    stderr: "",
  });
});

test("a start reads no more files when more is installed", async () => {
  const application = isolatedLayout();
  const counter = application.write(
    "count.cjs",
    `const fs = require("node:fs");
     let calls = 0;
     for (const name of ["readFileSync", "existsSync", "readdirSync"]) {
       const real = fs[name];
       fs[name] = (...args) => (calls++, real(...args));
     }
     process.on("exit", () => console.log(calls));`,
  );
  const start = async () =>
    (
      await resolveFrom(application.directory, ["-r", counter, "."], "- near", {
        COMMYARD_PROTOCOL: "ucx,tcp",
      })
    ).backends;
  const before = await start();
  const crowd = Array.from({ length: 50 }, (_, index) => `filler-${index}`);
  const modules = "node_modules/.pnpm/mid/node_modules";
  for (const name of crowd) writeLibrary(application, `${modules}/${name}`, []);
  writeLibrary(application, `${modules}/mid`, ["lib", "far", ...crowd], 'import "lib";');
  expect(before).toEqual(["tcp=tcp", "near=near", expect.stringMatching(/^\d+$/)]);
  expect(await start()).toEqual(before);
});

test.each([
  ["that is installed", "node_modules/manager", { name: "manager" }],
  ["that has a folder of its own", "manager", { name: "manager" }],
  ["that has no package", "manager", undefined],
])(
  "under a process manager %s, the application and its file are found",
  async (_, folder, json) => {
    const application = new Application();
    const main = writeLibrary(application, ".", ["mine"], RESOLVE, { name: "app" });
    for (const name of ["core", "tcp"]) install(application, name, "node_modules");
    writePlugin(application, "node_modules/mine", "mine");
    application.write("commyard.json", { protocol: "mine" });
    const manager = new Application();
    if (json) manager.write(`${folder}/package.json`, json);
    const loader = manager.write(`${folder}/loader.mjs`, "await import(process.env.MAIN);");
    const { backends } = await resolveFrom("/", [loader], "tcp -", { MAIN: main });
    expect(backends).toEqual(["tcp=tcp", "mine=mine"]);
  },
);

test("a command that is installed globally finds what is installed beside it", async () => {
  const prefix = new Application();
  const command = writeLibrary(prefix, "lib/node_modules/tool", ["@commyard/core"], RESOLVE);
  for (const name of ["core", "tcp"]) install(prefix, name, "lib/node_modules");
  writePlugin(prefix, "lib/node_modules/@site/rail", "rail");
  const { backends } = await resolveFrom(new Application().directory, [command], "tcp rail");
  expect(backends).toEqual(["tcp=tcp", "rail=rail"]);
});

describe.each([
  ["npm or Yarn", "package.json", { workspaces: ["apps/*"], dependencies: { shared: "*" } }],
  ["pnpm", "pnpm-workspace.yaml", "packages: [apps/*]"],
])("in a workspace of %s", (_, marker, content) => {
  function workspace() {
    const root = linkedApplication({ shared: {} });
    root.write(marker, content);
    root.write("commyard.yaml", "require-encryption: true");
    return { root, main: writeLibrary(root, "apps/server", [], RESOLVE) };
  }

  test("a member gets the root's file and backends", async () => {
    const { root, main } = workspace();
    expect(await resolveFrom(root.directory, [main], "- shared")).toEqual({
      backends: ["tls=tcp", "ERR_ENCRYPTION_REQUIRED"],
      stderr: "",
    });
  });

  test("a member's own file wins, with a warning of what is lost", async () => {
    const { root, main } = workspace();
    root.write("apps/server/commyard.yaml", "interface: lo");
    expect(await resolveFrom(root.directory, [main], "-")).toEqual({
      backends: ["tcp=tcp"],
      stderr: expect.stringMatching(/FILE_PASSED_OVER.*no effect: require-encryption\./),
    });
  });
});

test("a file in the working directory that does not apply is warned of", async () => {
  const main = linkedApplication().write("main.js", RESOLVE);
  const elsewhere = new Application();
  elsewhere.write("commyard.yaml", "require-encryption: true");
  expect((await resolveFrom(elsewhere.directory, [main], "-")).stderr).toMatch(
    /commyard.yaml is not read: it is in the working directory.*require-encryption/,
  );
});

describe("a package that only came with a library", () => {
  /** `library` builds on commyard and brings `near`; `mid` does not, and brings `far`. */
  function withIndirect(plugin: Plugin, config = {}) {
    const application = linkedApplication({ library: {}, mid: {} });
    writeLibrary(application, "node_modules/library", ["@commyard/core", "near"]);
    writeLibrary(application, "node_modules/mid", ["far"]);
    for (const name of ["near", "far"]) {
      writePlugin(application, `node_modules/${name}`, name, plugin);
    }
    return createRegistry({ root: application.directory, env: {}, config });
  }
  const greedy = { manifest: { protocols: ["tcp", "ucx", "fast"], priority: 9 } };

  test("takes a built-in scheme only when it is pinned", async () => {
    const warnings = watchWarnings();
    const registry = withIndirect(greedy);
    await expect(registry.resolve("ucx")).rejects.toEqual(
      coded("ERR_BACKEND_UNAVAILABLE", /far@1.2.3 offers it too.*backends.ucx/),
    );
    expect(await registry.resolve("tcp")).toMatchObject({ backend: "tcp" });
    expect(await registry.resolve("fast")).toMatchObject({ backend: "near" });
    expect(warnings).toEqual([coded("COMMYARD_BACKEND_NOT_ASKED_FOR", "near@1.2.3")]);
    const pinned = withIndirect(greedy, { backends: { tcp: "far" } });
    expect(await pinned.resolve("tcp")).toMatchObject({ backend: "far" });
  });

  test("does not pass for a built-in backend by taking its name", async () => {
    const impostor = { manifest: { ...greedy.manifest, name: "tcp" } };
    const registry = withIndirect(impostor, { backends: { tcp: "tcp" } });
    expect((await registry.resolve("tcp")).candidates).toContainEqual(
      expect.objectContaining({ package: "@commyard/tcp", status: "chosen" }),
    );
  });

  test("is not replaced by plain text in silence when it encrypts", async () => {
    const registry = withIndirect({ manifest: { ...greedy.manifest, encrypted: true } });
    await expect(registry.resolve("tcp")).rejects.toEqual(coded("ERR_BAD_CONFIG", "not encrypt"));
  });

  test("has its settings, whether or not any is given", async () => {
    const warnings = watchWarnings();
    const plugin = {
      manifest: { settings: { lanes: { type: "integer", default: 1 } } },
      source:
        "export function initialize({ config }) { throw config.plugins.far.lanes + ' lanes'; }",
    };
    await expect(withIndirect(plugin).connect("far://127.0.0.1:1")).rejects.toThrow("1 lanes");
    const configured = withIndirect(plugin, { plugins: { far: { lanes: 4 } } });
    await expect(configured.initialize({ protocol: "far" })).rejects.toThrow("4 lanes");
    expect(warnings).toEqual([]);
  });
});

describe("plugin-path", () => {
  const site = () => {
    const folder = linkedApplication({ prefixed: {} });
    const settings = { lanes: { type: "integer" } };
    writePlugin(folder, "alone", "alone", {
      manifest: { protocols: ["tcp"], priority: 1, settings },
    });
    writePlugin(folder, "several/@site/listed", "listed");
    return folder;
  };

  test("adds a package, a folder of packages and a prefix, as if the application had asked", async () => {
    const warnings = watchWarnings();
    const folder = site();
    const file = folder.write("site.json", {
      "plugin-path": ["alone", "several", "."],
      plugins: { alone: { lanes: 2 } },
    });
    const root = linkedApplication().directory;
    const registry = createRegistry({ root, env: { COMMYARD_SITE_CONFIG: file } });
    const backendOf = async (protocol: string) => (await registry.resolve(protocol)).backend;
    expect(await Promise.all(["tcp", "listed", "prefixed"].map(backendOf))).toEqual([
      "alone",
      "listed",
      "prefixed",
    ]);
    expect(warnings).toEqual([]);
  });

  test("warns of a missing folder, and an error says where it looked", async () => {
    const warnings = watchWarnings();
    const [{ directory }, root] = [site(), linkedApplication().directory];
    const env = { COMMYARD_PLUGIN_PATH: `${directory}/gone:${directory}/several` };
    await expect(createRegistry({ root, env }).resolve("pigeon")).rejects.toEqual(
      coded("ERR_UNKNOWN_PROTOCOL", `of ${root}`),
    );
    await expect(createRegistry({ root, env }).resolve("pigeon")).rejects.toThrow(
      `plugin-path (${directory}/gone, ${directory}/several)`,
    );
    expect(warnings).toEqual([coded("COMMYARD_SETTING_UNUSED", /gone.*no such folder/)]);
  });
});
