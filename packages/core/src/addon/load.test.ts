import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchDirectory } from "../../../../test/support/application.ts";
import { loadAddon } from "./load.ts";
import { platformTag } from "./platform.ts";

const tag = platformTag();
const otherLibc = tag.replace(/glibc|musl/, (libc) => (libc === "musl" ? "glibc" : "musl"));
const SHIPPED = `prebuilds/${tag}`;
const LOCAL = `build/${tag}`;

/** A real addon whose `answer()` returns its interface version. */
function compile(interfaceVersion?: number) {
  const source = `
    #include <node_api.h>
    static napi_value answer(napi_env env, napi_callback_info) {
      napi_value value;
      napi_create_int32(env, ${interfaceVersion ?? 0}, &value);
      return value;
    }
    NAPI_MODULE_INIT() {
      if (${interfaceVersion === undefined}) return exports;
      napi_value function;
      napi_create_function(env, "answer", NAPI_AUTO_LENGTH, answer, nullptr, &function);
      napi_set_named_property(env, exports, "answer", function);
      napi_set_named_property(env, exports, "interfaceVersion", answer(env, nullptr));
      return exports;
    }`;
  const file = join(scratchDirectory(), "sample.node");
  const headers = resolve(process.execPath, "../../include/node");
  const args = ["-shared", "-fPIC", `-I${headers}`, "-x", "c++", "-", "-o", file];
  execFileSync("c++", args, { input: source });
  return readFileSync(file);
}

function packageWith(builds: Record<string, Buffer | string>) {
  const directory = scratchDirectory("package with spaces");
  for (const [folder, content] of Object.entries(builds)) {
    const file = join(directory, folder, "sample.node");
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  return directory;
}

const load = (packageDirectory: string | URL, exports = ["answer"]) =>
  loadAddon<Record<string, () => number>>({
    packageDirectory,
    name: "sample",
    interfaceVersion: 2,
    exports,
  });

function refusal(...args: Parameters<typeof load>) {
  try {
    load(...args);
  } catch (error) {
    expect(error).toMatchObject({ code: "ERR_BACKEND_UNAVAILABLE" });
    expect(error.message).toContain("commyard build-native");
    return error.message;
  }
  throw new Error("The addon loaded.");
}

describe("loadAddon", () => {
  let good, stale, empty, truncated;
  beforeAll(() => {
    [good, stale, empty] = [compile(2), compile(1), compile()];
    truncated = good.subarray(0, 4096);
  });

  test("loads this platform's build, from a path or a URL", () => {
    const directory = packageWith({ [SHIPPED]: good });
    expect(load(directory).answer()).toBe(2);
    expect(load(pathToFileURL(`${directory}/`))).toBe(load(directory));
  });

  test("passes over a wrong libc and a truncated file, then reports both", () => {
    const directory = packageWith({
      [`prebuilds/${otherLibc}`]: good,
      [LOCAL]: truncated,
      [SHIPPED]: good,
    });
    expect(load(directory).answer()).toBe(2);

    rmSync(join(directory, SHIPPED), { recursive: true });
    const message = refusal(directory);
    expect(message).toContain(`The sample addon for ${tag} could not be loaded`);
    expect(message).toContain(
      `${LOCAL}/sample.node: the file is truncated: 4096 of ${good.length}`,
    );
    expect(message).toContain(`${otherLibc}/sample.node: built for ${otherLibc}, not tried`);
  });

  test("tells a missing addon from a broken one", () => {
    expect(refusal(packageWith({}))).toContain(`There is no sample addon for ${tag}`);
    const message = refusal(packageWith({ [SHIPPED]: "not a library ".repeat(10) }));
    expect(message).toMatch(/could not be loaded[^]*(invalid ELF header|Exec format error)/);
  });

  test("advises a bundle, and another system, to do what can work there", () => {
    expect(refusal(packageWith({}))).toContain("mark it as external");
    expect(refusal(packageWith({ [SHIPPED]: stale }))).not.toContain("external");
    vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    onTestFinished(() => void vi.restoreAllMocks());
    expect(() => load(packageWith({}))).toThrow(/Only Linux has addons\. Use auto:/);
  });

  test("refuses an addon that loads but has no functions", () => {
    expect(refusal(packageWith({ [SHIPPED]: empty }))).toContain("no interface version");
    expect(refusal(packageWith({ [SHIPPED]: good }), ["answer", "dial", "listen"])).toContain(
      "does not export dial, listen",
    );
  });

  test("refuses a build of another interface version", () => {
    expect(refusal(packageWith({ [SHIPPED]: stale }))).toContain(
      "it has interface version 1, and this package needs version 2",
    );
  });

  test("prefers a local build, and a sanitized one only under the sanitizer", () => {
    const directory = packageWith({ [SHIPPED]: stale, [LOCAL]: stale, "build/sanitized": stale });
    const order = () => refusal(directory).match(/(build|prebuilds)\/[\w-]+/g);
    vi.stubEnv("LD_PRELOAD", "");
    expect(order()).toEqual([LOCAL, SHIPPED]);
    vi.stubEnv("LD_PRELOAD", "libasan.so.8");
    expect(order()).toEqual(["build/sanitized", LOCAL, SHIPPED]);
    vi.unstubAllEnvs();
  });
});
