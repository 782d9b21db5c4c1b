// An emulator on x86 keeps x86's strong memory ordering. ThreadSanitizer checks C++'s own rules,
// which are what an arm processor goes by.
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";
import { isPlatformsRun } from "../support/full-run.ts";

describe.runIf(isPlatformsRun)("under ThreadSanitizer", { timeout: 600_000 }, () => {
  let folder: Application;

  beforeAll(async () => {
    folder = new Application();
    const native = join(repositoryRoot, "native");
    const headers = [native, join(dirname(process.execPath), "../include/node")];
    await folder.output(process.env.CXX ?? "c++", [
      // An inlined memcpy would go unseen.
      ..."-std=c++17 -O1 -g -fsanitize=thread -fno-builtin -pthread -o races".split(" "),
      ...headers.map((each) => `-I${each}`),
      join(import.meta.dirname, "races.cc"),
      ...["region.cc", "copy.cc", "crew.cc"].map((file) => join(native, "shm", file)),
    ]);
  }, 600_000);

  test.each([
    ["ring", 8_388_608],
    ["copy", 134_217_760],
  ])("the %s has no data race", async (part, bytes) => {
    // The sanitizer cannot start where addresses are very random.
    const outcome = await folder.run("setarch", ["--addr-no-randomize", "./races", part]);
    expect(outcome).toEqual({ status: 0, stdout: `${bytes} bytes\n`, stderr: "" });
  });
});
