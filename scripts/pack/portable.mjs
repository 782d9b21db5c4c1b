import { copyFileSync, cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ADDONS, compileAddon, platformTag } from "../setup/addons.mjs";
import { conda } from "../setup/conda.mjs";
import { provide } from "../setup/provide.mjs";
import { run, say } from "../setup/run.mjs";
import { setUpUcx } from "../setup/ucx.mjs";
import { depsPath, root } from "../setup/workspace.mjs";

const TARGETS = { x64: ["linux-64", "x86_64"], arm64: ["linux-aarch64", "aarch64"] };

/** A compiler that links against glibc 2.28, the oldest that Node 20 itself runs on. */
function portableCompiler() {
  const [subdir, cpu] = TARGETS[process.arch] ?? [];
  if (!subdir) throw new Error(`no compiler for an older glibc is known on ${process.arch}.`);
  return provide("portable-compiler", [
    {
      source: conda,
      packages: [`gxx_impl_${subdir}=12`, `sysroot_${subdir}=2.28`],
      finish(prefix) {
        const compiler = join(prefix, "bin", `${cpu}-conda-linux-gnu-g++`);
        // conda's specs file puts this prefix in the library search path of every binary.
        const specs = run(compiler, ["-print-file-name=specs"]).trim();
        if (specs.startsWith(prefix)) rmSync(specs);
        return compiler;
      },
    },
  ]);
}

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

/** Replaces the addons under `packages` with builds that run on older systems, where it can. */
export async function makeAddonsPortable(packages) {
  const tag = await platformTag();
  let compiler;
  try {
    if (tag.endsWith("-glibc")) compiler = portableCompiler();
  } catch (error) {
    say(`${error.message}\nPacking the addons as this system's compiler built them.`);
  }
  for (const [addon, folder] of Object.entries(ADDONS)) {
    const packed = join(packages, folder, "prebuilds", tag, `commyard_${addon}.node`);
    if (!existsSync(packed)) {
      say(`@commyard/${folder} is packed without its addon: users must run commyard build-native`);
      continue;
    }
    if (compiler) {
      const definitions = {
        CMAKE_CXX_COMPILER: compiler,
        COMMYARD_PORTABLE: "ON",
        ...(addon === "ucx" && { UCX_PREFIX: isolatedUcxHeaders() }),
      };
      const file = compileAddon(addon, { variant: "portable", definitions });
      // A symbol that the older glibc lacks shows only when the addon is loaded.
      createRequire(import.meta.url)(file);
      copyFileSync(file, packed);
    }
    const leak = [root, depsPath()].find((path) => readFileSync(packed).includes(path));
    if (leak) throw new Error(`the ${addon} addon contains the build machine's path ${leak}`);
    say(
      `the ${addon} addon for ${tag} needs ${requirementsOf(packed).join(" and ") || "its libc"}`,
    );
  }
}
