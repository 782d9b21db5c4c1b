// What finding a backend costs a start, beside few and many other packages: node bench/discovery.mjs
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "../scripts/setup/workspace.mjs";

const STARTS = 15;
const CROWD = 1000;
const MAIN = `
  import { resolveProtocol } from "@commyard/core";
  const started = performance.now();
  await resolveProtocol(process.argv[2]);
  console.log(performance.now() - started);`;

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
    const [from, to] = [join(root, "packages", name), join(modules, "@commyard", name)];
    cpSync(from, to, { recursive: true, filter: (path) => path !== join(from, "node_modules") });
    symlinkSync(join(from, "node_modules"), join(to, "node_modules"));
  }
  writeFileSync(join(folder, "main.mjs"), MAIN);
}

const scratch = mkdtempSync(join(tmpdir(), "commyard-discovery-"));
try {
  const cases = [0, CROWD].flatMap((count) => {
    const folder = join(scratch, String(count));
    writeApplication(folder, count);
    return ["tcp", "deep"].map((protocol) => ({ count, folder, protocol, times: [] }));
  });
  for (let start = 0; start < STARTS; start++) {
    for (const { folder, protocol, times } of cases) {
      times.push(Number(execFileSync(process.execPath, [join(folder, "main.mjs"), protocol])));
    }
  }
  for (const { count, protocol, times } of cases) {
    const median = times.sort((one, other) => one - other)[STARTS >> 1];
    console.log(`${protocol}:// beside ${count} packages: ${median.toFixed(1)} ms`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
