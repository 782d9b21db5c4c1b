// The resolution table, in applications that installed the real tarballs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Application, createApplication } from "../support/application.ts";
import { ucx } from "../support/deps.ts";

const UNAVAILABLE = "ERR_BACKEND_UNAVAILABLE";
const FALLBACK = "COMMYARD_UCX_LEGACY_FALLBACK";

// A tarball binds to the libucp of whoever installs it.
vi.stubEnv("COMMYARD_UCX__LIBRARY", ucx().library);

const INSTALLS = {
  both: ["core", "cli", "ucxx", "ucx-legacy"],
  ucxx: ["core", "ucxx"],
  legacy: ["core", "ucx-legacy"],
  neither: ["core", "tcp"],
};
type Install = keyof typeof INSTALLS;

/** Makes two round trips over each scheme, and prints what served it or why nothing did. */
const USE = `
  import { connect, listen, resolveProtocol } from "@commyard/core";
  let addons = 0;
  const { dlopen } = process;
  process.dlopen = (...args) => (addons++, dlopen(...args));
  const warnings = [];
  process.on("warning", ({ code }) => warnings.push(code));

  const schemes = process.argv.slice(2);
  await Promise.allSettled(schemes.map((scheme) => resolveProtocol(scheme)));
  if (addons > 0) throw new Error("resolving loaded native code");

  async function use(scheme) {
    const listener = await listen(scheme + "://127.0.0.1:0", async (comm) => comm.write(await comm.read()));
    const comm = await connect(listener.contactAddress);
    await comm.write(scheme);
    if (!listener.contactAddress.startsWith((await comm.read()) + "://")) throw new Error("the scheme changed");
    await comm.close();
    await listener.close();
    return comm.info.backend;
  }
  const results = {};
  for (const scheme of schemes) {
    const outcome = await use(scheme).then(() => use(scheme)).catch((error) => (console.error(error.message), error.code));
    results[scheme] = [outcome, ...warnings.splice(0)].join(" ");
  }
  console.log(JSON.stringify(results));`;

function use(application: Application, schemes: string[], flags: string[] = [], env = {}) {
  return application.run(process.execPath, [...flags, "use.mjs", ...schemes], env);
}

/** Replaces a file for one test. It may be a hard link into pnpm's store, so it is never edited. */
function damage(application: Application, path: string, change: (text: string) => string) {
  const file = realpathSync(join(application.directory, "node_modules", path));
  const original = readFileSync(file, "utf8");
  const replace = (text: string) => {
    rmSync(file);
    writeFileSync(file, text);
  };
  replace(change(original));
  onTestFinished(() => replace(original));
}

describe.each(["npm", "pnpm"] as const)("installed with %s", (manager) => {
  // Under pnpm these two show that a backend is found, and that a missing one is not.
  const isInstalled = (install: string) => manager === "npm" || /both|legacy/.test(install);
  const applications = {} as Record<Install, Application>;
  beforeAll(async () => {
    for (const [install, packages] of Object.entries(INSTALLS)) {
      if (!isInstalled(install)) continue;
      const application = await createApplication({ packages, manager });
      application.write("use.mjs", USE);
      applications[install as Install] = application;
    }
  }, 400_000);

  const outcomes = [
    ["both", { "ucx-old": "ucx-legacy", ucxx: "ucxx", ucx: "ucxx" }],
    ["ucxx", { "ucx-old": UNAVAILABLE, ucxx: "ucxx", ucx: "ucxx" }],
    ["legacy", { "ucx-old": "ucx-legacy", ucxx: UNAVAILABLE, ucx: `ucx-legacy ${FALLBACK}` }],
    ["neither", { "ucx-old": UNAVAILABLE, ucxx: UNAVAILABLE, ucx: UNAVAILABLE, tcp: "tcp" }],
  ] as const;
  test.each(outcomes.filter(([install]) => isInstalled(install)))(
    "%s: each scheme gets its backend",
    async (install, expected) => {
      const { stdout, stderr } = await use(applications[install], Object.keys(expected));
      expect(JSON.parse(stdout || "null"), stderr).toEqual(expected);
    },
  );

  test("npx commyard sees the application's backends and its own tcp", async () => {
    const { status, stdout } = await applications.both.commyard(["doctor", "ucx", "tcp", "--json"]);
    expect(
      JSON.parse(stdout).findings.filter(
        ({ section }: { section: string }) => section === "Protocols",
      ),
    ).toMatchObject([
      { subject: "ucx://", status: "ok", summary: expect.stringMatching(/^ucxx /) },
      { subject: "tcp://", status: "ok" },
    ]);
    expect(status).toBe(0);
  });

  // What follows does not depend on the layout.
  if (manager === "pnpm") return;

  test("the fallback warning names both ways out, and obeys Node's flags", async () => {
    const [plain, muted, thrown] = await Promise.all(
      [[], ["--no-deprecation"], ["--throw-deprecation"]].map((flags) =>
        use(applications.legacy, ["ucx"], flags),
      ),
    );
    expect(plain!.stderr).toMatch(/DeprecationWarning: .*@commyard\/ucxx.*ucx-old:\/\//);
    expect(muted).toMatchObject({ status: 0, stderr: "" });
    expect(thrown).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(FALLBACK),
    });
  });

  test("a pin decides what ucx:// means", async () => {
    const env = { COMMYARD_BACKENDS__UCX: "ucx-legacy" };
    expect(JSON.parse((await use(applications.both, ["ucx"], [], env)).stdout)).toEqual({
      ucx: "ucx-legacy",
    });
    expect((await use(applications.ucxx, ["ucx"], [], env)).stderr).toContain(
      "commyard-ucx-legacy-0.1.0.tgz",
    );
  });

  test.each([
    ["dist/index.js", (text: string) => `import "./lost.js";\n${text}`, /failed to load.*lost\.js/],
    [
      "package.json",
      (text: string) => text.replace('"^1.0.0"', '"^9.0.0"'),
      /\^9\.0\.0.*provides 1\./,
    ],
    ["package.json", (text: string) => text.slice(0, 40), /cannot be read/],
  ])("ucxx with a damaged %s is an error, not a fallback", async (file, change, why) => {
    damage(applications.both, `@commyard/ucxx/${file}`, change);
    const { stdout, stderr } = await use(applications.both, ["ucx", "ucx-old"]);
    expect(JSON.parse(stdout)).toEqual({ ucx: UNAVAILABLE, "ucx-old": "ucx-legacy" });
    expect(stderr).toMatch(why);
  });

  test.each([
    ["legacy", "ucxx"],
    ["ucxx", "legacy"],
  ] as const)("a listener with only %s serves a client with only %s", async (server, client) => {
    const script = applications[server].write(
      "server.mjs",
      `import { listen } from "@commyard/core";
       const listener = await listen("ucx://127.0.0.1:0", async (comm) => {
         for await (const { data } of comm) await comm.write([comm.info.backend, data.at(-1)]);
       });
       process.send(listener.contactAddress);
       process.on("disconnect", () => process.exit());`,
    );
    const listener = spawn(process.execPath, ["--no-deprecation", script], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    onTestFinished(() => (listener.connected ? listener.disconnect() : undefined));
    const [address] = await Promise.race([once(listener, "message"), once(listener, "exit")]);

    const { stdout, stderr } = await applications[client].node(`
      import { connect } from "@commyard/core";
      const comm = await connect(${JSON.stringify(address)});
      await comm.write({ data: new Float64Array(1 << 18).fill(7) });
      console.log(comm.info.backend, ...(await comm.read()));
      await comm.close();`);
    const backend = { legacy: "ucx-legacy", ucxx: "ucxx" };
    expect(stdout, stderr).toBe(`${backend[client]} ${backend[server]} 7\n`);
  });
});
