import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { ADDONS } from "../setup/addons.mjs";
import { root } from "../setup/workspace.mjs";
import { readManifest, writeManifest } from "./manifests.mjs";

/**
 * Turns a copy of a workspace package into what users install: versions in place of `workspace:`
 * ranges, and the sources of its addon for `commyard build-native`.
 */
export function makePublishable(folder) {
  const manifest = readManifest(folder);
  delete manifest.devDependencies;
  for (const field of ["dependencies", "optionalDependencies", "peerDependencies"]) {
    for (const [name, range] of Object.entries(manifest[field] ?? {})) {
      if (!range.startsWith("workspace:")) continue;
      const { version } = readManifest(join(root, "packages", basename(name)));
      manifest[field][name] = range === "workspace:^" ? `^${version}` : version;
    }
  }
  writeManifest(folder, manifest);

  const addon = Object.keys(ADDONS).find((name) => ADDONS[name] === basename(folder));
  if (!addon) return;
  for (const entry of ["CMakeLists.txt", "exports.map", "common", addon]) {
    const source = join(root, "native", entry);
    if (existsSync(source)) cpSync(source, join(folder, "native", entry), { recursive: true });
  }
}
