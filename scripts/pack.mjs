// Writes each package's tarball to release/. Run through `npm run pack`, which sets up first.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { makeAddonsPortable } from "./pack/portable.mjs";
import { writeTarballs } from "./pack/tarballs.mjs";
import { main } from "./setup/run.mjs";
import { root } from "./setup/workspace.mjs";

await main(async () => {
  const release = join(root, "release");
  rmSync(release, { recursive: true, force: true });
  for (const file of await writeTarballs(release, makeAddonsPortable))
    console.log(relative(root, file));
});
