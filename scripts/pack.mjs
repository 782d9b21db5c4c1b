// Writes each package's tarball, and Python's wheel, to release/.
// Run through `npm run pack`, which sets up first.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { makeAddonsPortable } from "./pack/portable.mjs";
import { writeTarballs } from "./pack/tarballs.mjs";
import { writeWheel } from "./pack/wheel.mjs";
import { setUpPeerPython } from "./setup/peers.mjs";
import { main } from "./setup/run.mjs";
import { root } from "./setup/workspace.mjs";

await main(async () => {
  const release = join(root, "release");
  rmSync(release, { recursive: true, force: true });
  for (const file of await writeTarballs(release, makeAddonsPortable))
    console.log(relative(root, file));
  console.log(relative(root, writeWheel(release, setUpPeerPython().peerPython)));
});
