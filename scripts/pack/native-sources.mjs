import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { ADDONS } from "../setup/addons.mjs";
import { root } from "../setup/workspace.mjs";

/** Gives each package under `packages` that has an addon what `commyard build-native` compiles. */
export function addNativeSources(packages) {
  for (const [addon, folder] of Object.entries(ADDONS)) {
    for (const entry of ["CMakeLists.txt", "exports.map", "common", addon]) {
      const source = join(root, "native", entry);
      const target = join(packages, folder, "native", entry);
      if (existsSync(source)) cpSync(source, target, { recursive: true });
    }
  }
}
