// No public name of the release has gone. Its settings are in settings.test.ts.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Application } from "../support/application.ts";
import { applicationOn, rootOf, startNode, type Version } from "../support/release.ts";
import { entryPointsOf, lostNames } from "./declarations.mjs";

/** The names that `namesIn` finds in the release and not today. */
async function gone(namesIn: (version: Version) => string[] | Promise<string[]>, least: number) {
  const [released, current] = [await namesIn("released"), await namesIn("current")];
  expect(released.length).toBeGreaterThanOrEqual(least);
  return released.filter((name) => !current.includes(name));
}

const typedEntries = [...entryPointsOf(rootOf("released"))].filter(([, types]) => types);

test("every entry point is still there", async () => {
  expect(await gone((version) => [...entryPointsOf(rootOf(version)).keys()], 20)).toEqual([]);
});

test("every export can still be imported", async () => {
  async function exportsIn(version: Version) {
    await using node = startNode(applicationOn(version));
    return await node.run(
      `const namesIn = async (entry) => Object.keys(await import(entry)).map((name) => entry + " " + name);
       return (await Promise.all(entries.map(namesIn))).flat();`,
      { entries: typedEntries.map(([name]) => name) },
    );
  }
  expect(await gone(exportsIn, 40)).toEqual([]);
});

test("every type, member, option and error code is still declared", () => {
  const current = entryPointsOf(rootOf("current"));
  const pairs = typedEntries.map(([name, before]) => ({ name, before, after: current.get(name) }));
  // The contract's version rises with each addition to it.
  expect(lostNames(pairs).filter((name) => !name.includes('CONTRACT_VERSION "'))).toEqual([]);
});

test("that comparison sees what is lost, however deep, and lets additions pass", () => {
  const folder = new Application();
  const before = folder.write(
    "before.d.ts",
    `export type Code = "A" | "B";
     export interface Gone {}
     export class Demoted {}
     export function open(options?: { tree?: { leaf: 1 } }, last?: 1): Promise<{ close(): void }[]>;`,
  );
  const after = folder.write(
    "after.d.ts",
    `export type Code = "A" | "C";
     export interface Demoted { added: 1 }
     export function open(options?: { tree?: { other: 1 } }): Promise<{ end(): void }[]>;`,
  );
  expect(lostNames([{ name: "x", before, after }]).sort((a, b) => a.localeCompare(b))).toEqual([
    "x: Demoted",
    "x: open().close",
    "x: open(last)",
    "x: open(options).tree.leaf",
    'x: type Code "B"',
    "x: type Gone",
  ]);
});

test("every command and flag is still there", async () => {
  async function flagsIn(version: Version) {
    const entry = join(rootOf(version), "packages/cli/dist/index.js");
    const require = createRequire(entry);
    const parse = vi.spyOn(require("commander").Command.prototype, "parseAsync");
    parse.mockResolvedValue(undefined);
    await require(entry).run([]);
    const [program] = parse.mock.contexts;
    parse.mockRestore();
    return program.commands.flatMap((command) =>
      ["", ...command.options.flatMap(({ short, long }) => [short ?? [], long].flat())].map(
        (flag) => `${command.name()} ${flag}`,
      ),
    );
  }
  expect(await gone(flagsIn, 100)).toEqual([]);
});

test("every diagnostics channel is still there", async () => {
  const channelsIn = (version: Version) =>
    readFileSync(join(rootOf(version), "docs/diagnostics.md"), "utf8").match(/`commyard:.*?`/g)!;
  expect(await gone(channelsIn, 5)).toEqual([]);
});
