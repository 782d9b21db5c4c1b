import { readdirSync } from "node:fs";
import { join } from "node:path";
import { bundlePackages } from "./bundles.mjs";
import { run, say } from "./run.mjs";
import { digestOf, once } from "./stamps.mjs";
import { root, tool } from "./workspace.mjs";

export const PNPM = "pnpm@10.34.10";

export const packageFolders = () =>
  readdirSync(join(root, "packages"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(root, "packages", entry.name));

export function installPackages() {
  const manifests = [
    ...["pnpm-lock.yaml", "pnpm-workspace.yaml", "package.json"].map((file) => join(root, file)),
    ...packageFolders().map((folder) => join(folder, "package.json")),
  ];
  once(join(root, "node_modules/.commyard-setup.json"), digestOf(manifests), () => {
    say("installing npm packages");
    // CI stops pnpm from asking before it replaces a node_modules that npm made.
    run("npx", ["--yes", PNPM, "install", "--frozen-lockfile", "--prod=false"], {
      env: { CI: "true" },
    });
  });
}

export function compileTypeScript() {
  run(tool("tsc"), ["-b"]);
  bundlePackages();
}
