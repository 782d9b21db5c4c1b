import { fileURLToPath } from "node:url";
import { conformance } from "@commyard/conformance";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { packageFolder } from "./support.ts";

const broken = fileURLToPath(new URL("broken", import.meta.url));
const command = (...args: string[]) =>
  new Application().run(process.execPath, [
    `${packageFolder("cli")}/bin/commyard.js`,
    "conformance",
    ...args,
  ]);

test("it checks the chosen schemes and cases of an installed backend", async () => {
  const flags = [
    "--scheme",
    "tcp,UNIX",
    "--only",
    "both-ways,hang-up-default,sizes",
    "--skip",
    "sizes",
  ];
  const { status, stdout } = await command("@commyard/tcp", ...flags);
  expect(stdout).toMatch(/^ok +unix:\/\/ hang-up-default: signal handling/m);
  expect(stdout).toMatch(/^skip tcp:\/\/ sizes/m);
  expect(stdout).toContain("4 passed, 0 failed, 2 skipped");
  expect(status).toBe(0);
});

test("a broken promise is named, and the command fails", async () => {
  const fault = ["--set", "plugins.broken.fault=drops-empty-frames"];
  const { status, stdout } = await command(
    broken,
    ...fault,
    "--only",
    "both-ways,empty-frames",
    "--json",
  );
  expect(JSON.parse(stdout)).toMatchObject({
    passed: 1,
    failed: 1,
    results: [
      { case: "both-ways", status: "passed" },
      {
        case: "empty-frames",
        error: expect.stringContaining("Link.send: empty frames keep their places"),
      },
    ],
  });
  expect(status).toBe(1);
});

test.for(["tcp", "ws"])(
  "without certificates, %s's TLS is skipped with the reason",
  async (name) => {
    const { status, stdout } = await command(packageFolder(name), "--only", "both-ways,views");
    expect(stdout).toMatch(
      /^skip (tls|wss):\/\/ 2 cases: they need certificates. Set tls.ca-file/m,
    );
    expect(stdout).toMatch(/ passed, 0 failed, 2 skipped/);
    expect(status).toBe(0);
  },
);

test("a run in which no case could run fails", async () => {
  const { status, stdout } = await command("@commyard/tcp", "--scheme", "tls");
  expect(stdout).toMatch(/0 passed, 0 failed, \d\d skipped/);
  expect(status).toBe(1);
});

test("a bad setting is reported once, and the backend is not blamed for it", async () => {
  const files = ["--set", "tls.ca-file=absent.pem", "--set", "tls.cert=absent.pem"];
  const { status, stdout } = await command("@commyard/tcp", "--scheme", "tls", ...files);
  expect(stdout).toMatch(/cannot be checked with these settings.*absent.pem/);
  expect(stdout).toMatch(/cases: they need both-ways to pass\s+0 passed, 1 failed, \d\d skipped/);
  expect(stdout).not.toContain("breaks a promise");
  expect(status).toBe(1);
});

test("the cases that --no-cross-process leaves out are counted as skipped", async () => {
  const flags = ["--scheme", "tcp", "--only", "both-ways,peer-killed", "--no-cross-process"];
  const { stdout } = await command("@commyard/tcp", ...flags);
  expect(stdout).toMatch(/^skip tcp:\/\/ peer-killed: .*needs a peer in another process/m);
  expect(stdout).toContain("1 passed, 0 failed, 1 skipped");
});

test.for([
  [["no-such-package"], /neither an installed backend \(.*@commyard\/tcp/],
  [["@commyard/tcp", "--scheme", "ws"], /serves tcp, .*not "ws"/],
  [["@commyard/tcp", "--only", "nothing"], /no case "nothing". The cases are both-ways, /],
] as const)("it refuses %j", async ([args, message]) => {
  const { status, stderr } = await command(...args);
  expect(stderr).toMatch(message);
  expect(status).toBe(1);
});

test("the kit has at least 40 cases, each with an id of its own", () => {
  const ids: string[] = [];
  conformance({ protocol: "tcp", test: (name) => ids.push(name.split(":")[0]) });
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.length).toBeGreaterThanOrEqual(40);
});
