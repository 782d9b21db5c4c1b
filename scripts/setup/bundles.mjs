// Node spends over a millisecond on each module that it loads, and core alone has a hundred. So the
// packages that every worker imports are joined into a few files, from what tsc emitted.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { digestOf, once } from "./stamps.mjs";
import { root } from "./workspace.mjs";

const ENTRIES = {
  // The snapshot stays a module of its own, since it must run before tsyringe is imported.
  core: ["index.js", "backend.js", "internal.js", "registry/global-snapshot.js"],
  "ucx-common": ["index.js"],
};

export function bundlePackages() {
  for (const [name, entryPoints] of Object.entries(ENTRIES)) {
    const dist = join(root, "packages", name, "dist");
    const outdir = join(dist, "bundle");
    const modules = readdirSync(dist, { recursive: true })
      .filter((file) => file.endsWith(".js") && !file.startsWith("bundle"))
      .map((file) => join(dist, file));
    once(join(dist, ".bundled"), digestOf([import.meta.filename, ...modules.sort()]), () => {
      const { outputFiles } = createRequire(import.meta.url)("esbuild").buildSync({
        absWorkingDir: dist,
        entryPoints,
        entryNames: "[name]",
        outdir,
        bundle: true,
        splitting: true,
        format: "esm",
        platform: "node",
        packages: "external",
        write: false,
      });
      rmSync(outdir, { recursive: true, force: true });
      mkdirSync(outdir);
      // esbuild renames `require`, and an application's own bundler must still recognise it.
      for (const { path, text } of outputFiles) {
        writeFileSync(path, text.replace(/(?<=typeof )__require|__require(?=\(")/g, "require"));
      }
    });
  }
}
