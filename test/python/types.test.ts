// One table of annotations gives a Python server, its generated types, and a TypeScript program.
// The program's right calls must compile and run, and its wrong ones must not compile. What the
// right ones return is then written out as TypeScript, which must fit the generated result types.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { spawnServer } from "@commyard/rpc";
import { Table } from "apache-arrow";
import { describe, expect, it, onTestFinished } from "vitest";
import { collect } from "../rpc/support.ts";
import { Application } from "../support/application.ts";
import { peerPython, repositoryRoot } from "../support/deps.ts";
import { ECHOED, RETURNED, UNRUN } from "./annotation-cases.ts";
import { env, program } from "./support.ts";

const BIN = join(repositoryRoot, "packages/cli/bin/commyard.js");
const commyardTypes = (home: Application, ...args: string[]) =>
  home.run(process.execPath, [BIN, "types", ...args], env);

/** TypeScript whose type is exactly that of the value. */
function sourceOf(value: unknown): string {
  const list = (items: Iterable<unknown>) => `[${Array.from(items, sourceOf).join(", ")}]`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Buffer.isBuffer(value)) return "Buffer.alloc(0)";
  if (types.isTypedArray(value) || value instanceof Date) return `new ${value.constructor.name}()`;
  if (value instanceof Error) return "new Error()";
  if (value instanceof Table) return "new Table()";
  if (value instanceof Map) return `new Map(${list(value)})`;
  if (value instanceof Set) return `new Set(${list(value)})`;
  if (Array.isArray(value)) return list(value);
  const members = Object.entries(value).map(([key, x]) => `${JSON.stringify(key)}: ${sourceOf(x)}`);
  return `{ ${members.join(", ")} }`;
}

it("gives types that right calls and real results fit, and wrong ones do not", async () => {
  const home = new Application();
  symlinkSync(join(repositoryRoot, "node_modules"), join(home.directory, "node_modules"));
  home.write("package.json", { type: "module" });
  const cases = [...ECHOED, ...UNRUN];
  const table = {
    echoed: cases.map(([hint]) => hint),
    returned: RETURNED.map(([hint, value]) => [hint, value]),
  };
  const server = [program("annotated.py"), home.write("cases.json", table)];
  const written = await commyardTypes(home, "--out", "model.d.ts", "--", peerPython(), ...server);
  expect(written).toMatchObject({ status: 0, stderr: "" });

  const prelude = 'import { Table, tableFromArrays } from "apache-arrow";\n';
  const rights = ECHOED.flatMap(([, right], index) => right.map((x) => [`echo${index}`, x]));
  const given = home.write(
    "given.mjs",
    `${prelude}export default [${rights.map(([, x]) => x).join()}];`,
  );
  const values: unknown[] = (await import(pathToFileURL(given).href)).default;
  const model = await spawnServer(peerPython(), server, { env });
  onTestFinished(() => model.close());
  const lines: string[] = [];
  const fits = (op: string, result: unknown) =>
    lines.push(`resultOf("${op}")(${sourceOf(result)});`);
  for (const [index, [op]] of rights.entries())
    fits(op, await model.call(op, { x: values[index] }));
  for (const index of RETURNED.keys()) fits(`give${index}`, await model.call(`give${index}`));
  fits("embed", await model.call("embed", { text: "a" }));
  fits("rows", await model.call("rows", { n: 1 }));
  fits("tally", await model.call("tally", { n: 1 }));
  expect(await collect(model.stream("tallies"))).toEqual([new Map()]);
  const [verdict] = await collect(model.stream("verdicts", { count: 1 }));

  const wrong = (hint: string, code: string) => `// @ts-expect-error ${hint}\n${code}`;
  cases.forEach(([hint, right, wrongs], index) => {
    const call = (x: string) => `void model.call("echo${index}", { x: ${x} });`;
    lines.push(...right.map(call), ...wrongs.map((x) => wrong(hint, call(x))));
    if (wrongs.length > 0) lines.push(wrong(hint, `resultOf("echo${index}")(Symbol());`));
  });
  RETURNED.forEach(([hint, , other], index) => {
    lines.push(wrong(hint, `resultOf("give${index}")(${other});`));
  });
  const calls = readFileSync(program("annotated-calls.ts.txt"), "utf8");
  home.write("calls.ts", `${prelude}${calls}\nitem = ${sourceOf(verdict)};\n${lines.join("\n")}\n`);
  home.write("tsconfig.json", {
    files: ["calls.ts"],
    compilerOptions: {
      strict: true,
      exactOptionalPropertyTypes: true,
      noEmit: true,
      module: "nodenext",
      target: "esnext",
      types: ["node"],
    },
  });
  const { stdout } = await home.run(join(repositoryRoot, "node_modules/.bin/tsc"), ["-p", "."]);
  // The declarations of other packages are not under test.
  const source = readFileSync(join(home.directory, "calls.ts"), "utf8").split("\n");
  const errors = [...stdout.matchAll(/^(?:calls|model\.d)\.ts\((\d+).*|^error.*/gm)];
  expect(errors.map(([error, line]) => `${error}\n${source[Number(line) - 1]}`)).toEqual([]);
  expect(readFileSync(join(home.directory, "model.d.ts"), "utf8")).toContain(
    "  /**\n   * Names a picture.\n   *\n   * A *\\/ in here ends nothing.\n   */\n  classify:",
  );
}, 120_000);

describe("commyard types", () => {
  const serverOf = (hint: string, serve = "commyard.serve_parent(handlers)") =>
    `import asyncio, commyard\nprint("loading")\ndef f(x: ${hint}) -> None: ...\n` +
    `handlers = {"f": f}\n${serve}\n`;

  it("fails --check until the file is written, and again when it is stale", async () => {
    const home = new Application();
    const run = (...flags: string[]) =>
      commyardTypes(home, "--out", "a/model.d.ts", ...flags, peerPython(), "-u", "model.py");
    home.write("model.py", serverOf("str"));
    expect(await run("--check")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("does not exist"),
    });
    expect((await run()).status).toBe(0);
    expect((await run("--check")).status).toBe(0);
    home.write("model.py", serverOf("float"));
    expect(await run("--check")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is stale"),
    });
    expect(readFileSync(join(home.directory, "a/model.d.ts"), "utf8")).toContain("x: string;");
  }, 60_000);

  it.each([
    'commyard.blocking.serve("tcp://127.0.0.1:0", handlers)',
    'asyncio.run(commyard.serve("tcp://127.0.0.1:0", handlers))',
  ])("prints the types alone, also of %s", async (serve) => {
    const outcome = await commyardTypes(
      new Application(),
      peerPython(),
      "-c",
      serverOf("str", serve),
    );
    expect(outcome).toMatchObject({ status: 0, stderr: "loading\n" });
    expect(outcome.stdout).toMatch(/^\/\/ Written by.*x: string;/s);
  });

  it.each([
    [["--", "no-such-program"], "cannot be run"],
    [[peerPython(), "-c", "raise SystemExit(3)"], "ended with status 3"],
    [
      ["--timeout", "50ms", peerPython(), "-c", "import time; time.sleep(60)"],
      "within the --timeout",
    ],
    [["--check", "python3"], "--check needs --out"],
    [["--out", "model.py", "python3"], "was not written by this command"],
  ])("says why %j gives no types", async (args, reason) => {
    const home = new Application();
    home.write("model.py", "mine");
    const { status, stderr } = await commyardTypes(home, ...args);
    expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
  });
});
