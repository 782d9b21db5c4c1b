// The addons that `npm run pack` compiles for arm64 and for musl, from the installed tarballs.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { listen } from "@commyard/core";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeAddonsPortable } from "../../scripts/pack/portable.mjs";
import { writeTarballs } from "../../scripts/pack/tarballs.mjs";
import { setUpArm64, setUpMuslLoader } from "../../scripts/setup/other-linux.mjs";
import { Application, scratchDirectory } from "../support/application.ts";
import { createAuthority } from "../support/certificates.ts";
import { repositoryRoot, ucx } from "../support/deps.ts";
import { isPlatformsRun } from "../support/full-run.ts";
import { shownFile } from "../support/manual.ts";

const LIMIT_MS = 60 * 60_000;
const COMMYARD = "node_modules/@commyard/cli/bin/commyard.js";
/** Under the emulator a process takes seconds to start. */
const PATIENT = { COMMYARD_TIMEOUTS__CONNECT: "5m", COMMYARD_TIMEOUTS__HANDSHAKE: "5m" };
const ADDONS = [
  { addon: "shm", folder: "shm" },
  { addon: "ucx", folder: "ucx-common" },
];

const addonIn = ({ directory }: Application, { addon, folder }, tag: string) =>
  join(directory, "node_modules/@commyard", folder, "prebuilds", tag, `commyard_${addon}.node`);

async function expectKitToPass(application: Application, node: string, scheme: string, env = {}) {
  const backend = { shm: "shm", ucx: "ucxx", ws: "ws" }[scheme] ?? "tcp";
  const kit = ["conformance", `@commyard/${backend}`, "--scheme", scheme, "--timeout", "10m"];
  const { status, stdout, stderr } = await application.run(node, [COMMYARD, ...kit], env);
  expect(stdout.replaceAll(/^ok .*\n/gm, ""), stderr).toMatch(/^\n[1-9]\d* passed, 0 failed/);
  expect(stderr).not.toContain("COMMYARD_SHM_SLOW_BUFFERS");
  expect(status).toBe(0);
}

describe.runIf(isPlatformsRun)("a release", { timeout: LIMIT_MS }, () => {
  let application: Application;
  let bin: string;
  let arm64: ReturnType<typeof setUpArm64>;

  beforeAll(async () => {
    const tarballs = await writeTarballs(scratchDirectory("release"), makeAddonsPortable);
    application = new Application();
    application.write("package.json", { type: "module" });
    await application.output("npm", ["install", "--prefer-offline", "--no-audit", ...tarballs]);
    bin = scratchDirectory("arm64");
    arm64 = setUpArm64(bin);
  }, LIMIT_MS);

  describe("on arm64", () => {
    test("the README's client and server talk over shm", async () => {
      const probe = await listen("tcp://127.0.0.1:0", () => {});
      await probe.close();
      const port = probe.contactAddress.split(":").at(-1)!;
      const [server, client] = ["server.mjs", "client.mjs"].map((name) =>
        application.write(name, shownFile(name).replace("8786", port)),
      );
      const serving = spawn(arm64.node, [server], { cwd: application.directory, stdio: "inherit" });
      onTestFinished(() => void serving.kill());
      expect(await application.output(arm64.node, [client], PATIENT)).toBe("6220800 shm\n");
    });

    test("the README's Python child answers", async () => {
      application.write("model.py", shownFile("model.py"));
      const main = application.write("main.mjs", shownFile("main.mjs"));
      const printed = await application.output(arm64.node, [main], {
        ...PATIENT,
        PATH: `${bin}${delimiter}${process.env.PATH}`,
        PYTHONPATH: join(repositoryRoot, "python"),
      });
      expect(printed).toBe("{ label: 7, top: Float32Array(1) [ 0.5 ] }\n");
    });

    test.each(["shm", "ucx", "tcp", "unix", "ws"])("the kit passes on %s://", (scheme) =>
      expectKitToPass(application, arm64.node, scheme, {
        ...PATIENT,
        COMMYARD_UCX__LIBRARY: arm64.ucx,
      }),
    );

    test("the kit passes on tls://", async () => {
      const authority = createAuthority();
      onTestFinished(authority.remove);
      const { caFile, cert, key } = authority.issue("localhost");
      await expectKitToPass(application, arm64.node, "tls", {
        ...PATIENT,
        COMMYARD_TLS__CA_FILE: caFile,
        COMMYARD_TLS__CERT: cert,
        COMMYARD_TLS__KEY: key,
      });
    });

    test("the cuda addon loads", async () => {
      const file = addonIn(application, { addon: "cuda", folder: "cuda" }, "linux-arm64-glibc");
      const version = ["--print", "require(process.argv[1]).interfaceVersion > 0", file];
      expect(await application.output(arm64.node, version)).toBe("true\n");
    });
  });

  // Neither Debian nor conda-forge has a Node for musl, so each half is tested alone.
  describe("for musl", () => {
    test.each(ADDONS)(
      "musl's loader links the $addon addon, but for Node's own functions",
      async (it) => {
        for (const [loader, tag] of [
          [setUpMuslLoader(), "linux-x64-musl"],
          [arm64.muslLoader, "linux-arm64-musl"],
        ]) {
          const { stderr } = await application.run(loader, [
            "--list",
            addonIn(application, it, tag),
          ]);
          const lines = stderr.trimEnd().split("\n");
          expect(stderr).toContain("napi_create_function: symbol not found");
          expect(lines.filter((line) => !/: (napi|uv)_\w+: symbol not found$/.test(line))).toEqual(
            [],
          );
        }
      },
    );

    test.each(ADDONS)("the $addon addon passes the kit, with glibc in musl's place", async (it) => {
      // Of what the addons call, only strerror_r differs between the two.
      const standIn = application.write(
        "libc.cc",
        `extern "C" int __xpg_strerror_r(int, char*, unsigned long);
         extern "C" int strerror_m(int code, char* text, unsigned long size) {
           return __xpg_strerror_r(code, text, size);
         }`,
      );
      await application.output("c++", ["-shared", "-fPIC", standIn, "-o", "libc.so"]);
      const image = readFileSync(addonIn(application, it, "linux-x64-musl"), "latin1");
      const renamed = image.replace("\0strerror_r\0", "\0strerror_m\0");
      writeFileSync(addonIn(application, it, "linux-x64-glibc"), renamed, "latin1");
      await expectKitToPass(application, process.execPath, it.addon, {
        LD_LIBRARY_PATH: application.directory,
        COMMYARD_UCX__LIBRARY: ucx().library,
      });
    });
  });
});
