import { cpSync, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ADDONS, compileAddon, platformTag } from "../setup/addons.mjs";
import { say } from "../setup/run.mjs";
import { setUpUcx } from "../setup/ucx.mjs";
import { depsPath, root } from "../setup/workspace.mjs";
import { PLATFORMS, toolchainFor } from "./compilers.mjs";

/** UCX's headers alone: beside them in /usr/include are those of the system's own glibc. */
function isolatedUcxHeaders() {
  const from = join(setUpUcx().prefix, "include");
  const prefix = join(root, "native/build/ucx-headers");
  for (const part of ["ucp", "uct", "ucs", "ucm"]) {
    cpSync(join(from, part), join(prefix, "include", part), {
      recursive: true,
      preserveTimestamps: true,
    });
  }
  return prefix;
}

/** The newest symbol version that a binary asks of each system library: ["GLIBC_2.17"]. */
function requirementsOf(file) {
  const symbols = readFileSync(file, "latin1").match(/\bGLIBC(XX)?_\d[\d.]*(?=\0)/g) ?? [];
  const sorted = symbols.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return [...new Map(sorted.map((symbol) => [symbol.split("_")[0], symbol])).values()];
}

const addonIn = (packages, addon, tag) =>
  join(packages, ADDONS[addon], "prebuilds", tag, `commyard_${addon}.node`);

/** Compiles `addons` for a platform into `packages`, or says why its compiler cannot be had. */
function addPlatform(packages, addons, tag, ownTag) {
  let toolchain;
  try {
    toolchain = toolchainFor(tag);
  } catch (error) {
    const outcome =
      tag === ownTag
        ? "are packed as this system's compiler built them"
        : "are left out: users there must run commyard build-native";
    return say(`${error.message}\nThe addons for ${tag} ${outcome}.`);
  }
  for (const addon of addons) {
    // NVIDIA has no driver for musl.
    if (addon === "cuda" && tag.endsWith("-musl")) continue;
    const definitions = {
      ...toolchain,
      COMMYARD_PORTABLE: "ON",
      ...(addon === "ucx" && { UCX_PREFIX: isolatedUcxHeaders() }),
    };
    const file = compileAddon(addon, { variant: tag, definitions });
    // A symbol that the older glibc lacks shows only when the addon is loaded.
    if (tag === ownTag) createRequire(import.meta.url)(file);
    cpSync(file, addonIn(packages, addon, tag));
  }
}

/** Gives the packages under `packages` addons for each of PLATFORMS, which run on old systems too. */
export async function makeAddonsPortable(packages) {
  const ownTag = await platformTag();
  const addons = Object.keys(ADDONS).filter((addon) => {
    if (existsSync(addonIn(packages, addon, ownTag))) return true;
    say(
      `the ${addon} addon is left out, as set-up did not build it: users must run commyard build-native`,
    );
    return false;
  });
  if (addons.length === 0) return;
  for (const tag of PLATFORMS) addPlatform(packages, addons, tag, ownTag);
  for (const tag of new Set([ownTag, ...PLATFORMS])) {
    for (const addon of addons) {
      const packed = addonIn(packages, addon, tag);
      if (!existsSync(packed)) continue;
      const leak = [root, depsPath()].find((path) => readFileSync(packed).includes(path));
      if (leak)
        throw new Error(`the ${addon} addon for ${tag} contains the build machine's path ${leak}`);
      say(
        `the ${addon} addon for ${tag} needs ${requirementsOf(packed).join(" and ") || "its libc"}`,
      );
    }
  }
}
