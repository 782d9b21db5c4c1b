// What finding a backend costs a start, beside few and many other packages.
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { metric, root } from "../harness.mjs";

const MAIN = `
  import { resolveProtocol } from "@commyard/core";
  const started = performance.now();
  await resolveProtocol(process.argv[2]);
  console.log(performance.now() - started);`;

export const subjects = [0, 1000].map((count) => ({
  name: `beside-${count}`,
  async start() {
    const folder = mkdtempSync(join(tmpdir(), "commyard-discovery-"));
    writeApplication(folder, count);
    const run = (args) => execFileSync(process.execPath, [join(folder, "main.mjs"), ...args]);
    return {
      time: async ({ args }) => ({ ms: Number(run(args)) }),
      stop: async () => rmSync(folder, { recursive: true }),
    };
  },
}));

export const workloads = ["tcp", "deep"].map((protocol) => ({
  name: `discovery-${protocol}`,
  group: "discovery",
  job: { args: [protocol] },
  metrics: [metric(protocol, `${protocol}://`, "ms", ({ ms }) => ms)],
}));

function writePackage(folder, name, needs, more) {
  const dependencies = Object.fromEntries(needs.map((each) => [each, "*"]));
  const description = "A manifest of about the usual size. ".repeat(40);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ name, description, dependencies, ...more }),
  );
}

/** An application whose one other dependency brings `count` packages, and a backend among them. */
function writeApplication(folder, count) {
  const modules = join(folder, "node_modules");
  const crowd = Array.from({ length: count }, (_, index) => `filler-${index}`);
  const commyard = { name: "deep", contract: "^1.0.0", protocols: ["deep"] };
  writePackage(folder, "application", ["@commyard/core", "@commyard/tcp", "mid"]);
  writePackage(join(modules, "mid"), "mid", [...crowd, "deep"]);
  writePackage(join(modules, "deep"), "deep", [], { commyard });
  for (const [index, name] of crowd.entries()) {
    writePackage(join(modules, name), name, crowd.slice(index + 1, index + 3));
  }
  for (const name of ["core", "tcp"]) {
    const from = realpathSync(join(root, "node_modules/@commyard", name));
    const to = join(modules, "@commyard", name);
    cpSync(from, to, { recursive: true, filter: (path) => path !== join(from, "node_modules") });
    // In the bundle for an offline host, a package's dependencies lie beside it.
    const needs = [join(from, "node_modules"), join(root, "node_modules")].find(existsSync);
    symlinkSync(needs, join(to, "node_modules"));
  }
  writeFileSync(join(folder, "main.mjs"), MAIN);
}
