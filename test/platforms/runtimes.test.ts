// Bun and Deno give addons no libuv, so they run on the transports that need no addon.
import { spawn } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { connect, listen } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { Application } from "../support/application.ts";
import { bun, deno, peerPython, repositoryRoot } from "../support/deps.ts";

const readme = readFileSync(join(repositoryRoot, "README.md"), "utf8");
const examples = [...readme.matchAll(/```(?:js|python)\n(.*?)```/gs)].map(([, code]) => code);
const example = (text: string) => examples.find((code) => code.includes(text))!;

/** Neither runtime may look for updates, report crashes or download packages. */
const OFFLINE = {
  DO_NOT_TRACK: "1",
  DENO_NO_UPDATE_CHECK: "1",
  NO_COLOR: "1",
  FORCE_COLOR: undefined,
};

function createApplication() {
  const application = new Application();
  symlinkSync(join(repositoryRoot, "node_modules"), join(application.directory, "node_modules"));
  const packages = ["core", "rpc", "tcp", "shm", "ucxx", "ws"];
  const dependencies = Object.fromEntries(packages.map((name) => [`@commyard/${name}`, "*"]));
  application.write("package.json", { type: "module", dependencies });
  return application;
}

async function freePort() {
  await using probe = await listen("tcp://127.0.0.1:0", () => {});
  return probe.contactAddress.split(":").at(-1)!;
}

describe.each([
  { name: "Bun", program: bun, flags: ["--no-install"], lacks: ["shm", "ucx", "tls", "ws"] },
  { name: "Deno", program: deno, flags: ["run", "-A", "--cached-only"], lacks: ["shm", "ucx"] },
])("under $name", ({ name, program, flags, lacks }) => {
  const application = createApplication();
  const offline = { ...OFFLINE, DENO_DIR: join(application.directory, "cache") };
  const run = (source: string, env = {}) =>
    application.output(program(), [...flags, application.write("main.mjs", source)], {
      ...offline,
      ...env,
    });

  test("the README's server answers a client of its own runtime, and then one of Node", async () => {
    const port = await freePort();
    const file = application.write("server.mjs", example("// server.mjs").replace("8786", port));
    const server = spawn(program(), [...flags, file], {
      cwd: application.directory,
      env: { ...process.env, ...offline },
      stdio: "inherit",
    });
    onTestFinished(() => void server.kill());
    expect(await run(example("// client.mjs").replace("8786", port))).toMatch(/^6220800 tcp$/m);

    await using comm = await connect(`auto://127.0.0.1:${port}`);
    await comm.write("hello");
    expect(await comm.read()).toBe("hello");
    expect(comm.info.details["auto.shm"]).toContain(`which ${name} does not offer`);
  });

  test("the README's Python child answers", async () => {
    application.write("model.py", example("# model.py"));
    const printed = await run(example('["model.py"]'), {
      PATH: `${dirname(peerPython())}${delimiter}${process.env.PATH}`,
      PYTHONPATH: join(repositoryRoot, "python"),
    });
    expect(printed).toMatch(/label: 7,\s+top: Float32Array\(1\) \[ 0.5 \]/);
  });

  test("what cannot work is refused, and an idle comm lets the process exit", async () => {
    const printed = await run(`
      import { connect, listen } from "@commyard/core";
      for (const scheme of ${JSON.stringify(lacks)}) {
        const address = scheme === "shm" ? "shm://" : scheme + "://127.0.0.1:0";
        await listen(address, () => {}).catch((error) => console.log(error.code, error.message));
      }
      const listener = await listen("127.0.0.1:0", () => {}, { config: { protocol: ["ucx", "tcp"] } });
      console.log((await connect(listener.contactAddress)).info.backend);
      await listener.close();`);
    const refusal = expect.stringMatching(new RegExp(`^ERR_BACKEND_UNAVAILABLE .*${name}`));
    expect(printed.trimEnd().split("\n")).toEqual([...lacks.map(() => refusal), "tcp"]);
  });
});
