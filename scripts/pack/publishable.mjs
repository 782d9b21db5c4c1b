import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ADDONS } from "../setup/addons.mjs";
import { packageFolders } from "../setup/packages.mjs";
import { root } from "../setup/workspace.mjs";

/**
 * pnpm asks the registry for a dependency even when it is given that package's tarball, but takes a
 * peer from the application. As peers, siblings are also installed once.
 */
function makeSiblingsPeers(folder) {
  const file = join(folder, "package.json");
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  delete manifest.devDependencies;
  for (const [name, version] of Object.entries(manifest.dependencies ?? {})) {
    if (!name.startsWith("@commyard/")) continue;
    (manifest.peerDependencies ??= {})[name] = version;
    delete manifest.dependencies[name];
  }
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Turns the copies of the packages under `packages` into what users install. */
export function makePublishable(packages) {
  for (const folder of packageFolders()) makeSiblingsPeers(join(packages, basename(folder)));
  // What `commyard build-native` compiles.
  for (const [addon, folder] of Object.entries(ADDONS)) {
    for (const entry of ["CMakeLists.txt", "exports.map", "common", addon]) {
      const source = join(root, "native", entry);
      const target = join(packages, folder, "native", entry);
      if (existsSync(source)) cpSync(source, target, { recursive: true });
    }
  }
}
