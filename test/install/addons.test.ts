// An installed UCX backend on a machine that lacks one piece, and `commyard build-native`.
import { realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { platformTag } from "@commyard/core/internal";
import { type Application, createApplication } from "../support/application.ts";
import { everyUcx, ucx } from "../support/deps.ts";

let application: Application;
let shipped: string;

// pnpm hides ucx-common's real folder behind links, which is the harder case.
beforeAll(async () => {
  application = await createApplication({ packages: ["cli", "ucxx"], manager: "pnpm" });
  shipped = join(
    application.directory,
    "node_modules/@commyard/ucx-common/prebuilds",
    platformTag(),
  );
});

/** Echoes a message over ucx://. Gives the libucp that the process loaded, or the error. */
async function echoOverUcx(library?: string) {
  const { stdout, stderr } = await application.node(
    `import { readFileSync } from "node:fs";
     import { connect, listen } from "@commyard/core";
     try {
       const listener = await listen("ucx://127.0.0.1:0", async (comm) => {
         for await (const message of comm) await comm.write(message);
       });
       const comm = await connect(listener.contactAddress);
       await comm.write("echoed");
       const loaded = /\\/.*(?=\\/libucp\\.so)/.exec(readFileSync("/proc/self/maps", "utf8"));
       console.log(await comm.read(), "with", loaded[0]);
       await comm.close();
       await listener.close();
     } catch (error) {
       console.log(error.code, error.message);
     }`,
    { COMMYARD_UCX__LIBRARY: library },
  );
  return stdout.trim() || stderr;
}

const echoedWith = ({ library }) => `echoed with ${dirname(realpathSync(library))}`;

describe("an addon that cannot load names what is missing", () => {
  test("no UCX", async () => {
    const outcome = await echoOverUcx(join(application.directory, "libucp.so.0"));
    expect(outcome).toMatch(/^ERR_BACKEND_UNAVAILABLE .*UCX is not installed.*ucx\.library/s);
  });

  test("a UCX that is too old", async () => {
    const source = application.write(
      "old.cc",
      `extern "C" void ucp_get_version(unsigned* major, unsigned* minor, unsigned* release) {
         *major = 1, *minor = 12, *release = 1;
       }`,
    );
    const library = join(application.directory, "libucp-old.so");
    await application.output("c++", ["-shared", "-fPIC", source, "-o", library]);
    expect(await echoOverUcx(library)).toMatch(/^ERR_BACKEND_UNAVAILABLE .*too old.*1\.12/s);
  });

  test("no addon", async () => {
    expect(await echoOverUcx(ucx().library)).toBe(echoedWith(ucx()));
    rmSync(shipped, { recursive: true });
    expect(await echoOverUcx(ucx().library)).toMatch(
      /^ERR_BACKEND_UNAVAILABLE .*There is no commyard_ucx addon.*commyard build-native/s,
    );
  });
});

describe("commyard build-native", () => {
  const buildNative = (args: string[], env = {}) =>
    application.run(
      process.execPath,
      ["node_modules/@commyard/cli/bin/commyard.js", "build-native", ...args],
      {
        UCX_HOME: undefined,
        ...env,
      },
    );

  test.each([
    [["--ucx-prefix", "."], {}, /--ucx-prefix is ".", which has no include\/ucp\/api\/ucp\.h/],
    [[], { UCX_HOME: "nowhere" }, /UCX_HOME is "nowhere", which has no/],
    [["cuda"], {}, /Install @commyard\/cuda/],
    [["rdma"], {}, /Allowed choices are ucx, cuda/],
    [["ucx"], { PATH: "" }, /cmake is not on PATH/],
  ])("refuses %j with %j", async (args, env, message) => {
    const { status, stderr } = await buildNative(args, env);
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });

  test(
    "builds against the oldest UCX an addon that runs on every one",
    { timeout: 900_000 },
    async () => {
      rmSync(shipped, { recursive: true, force: true });
      const oldest = everyUcx().toSorted((a, b) => a.version.localeCompare(b.version))[0];
      const { status, stdout, stderr } = await buildNative([
        "--ucx-prefix",
        oldest.prefix,
        "--json",
      ]);
      expect(status, stderr).toBe(0);
      expect(JSON.parse(stdout).built).toMatchObject([{ addon: "ucx", library: oldest.library }]);

      expect(await echoOverUcx()).toBe(echoedWith(oldest));
      for (const one of everyUcx()) expect(await echoOverUcx(one.library)).toBe(echoedWith(one));
    },
  );
});
