// What it takes to run the addons of other kinds of Linux on this one: arm64, and musl.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { debian, foreignDebian, writeLauncher } from "./debian.mjs";
import { provide } from "./provide.mjs";

const unpacked = (name, source, packages, finish) => provide(name, [{ source, packages, finish }]);

function setUpQemuUser() {
  return unpacked("qemu-user", debian, ["qemu-user-static"], (directory) =>
    join(directory, "usr/bin/qemu-aarch64-static"),
  );
}

/** Debian 13 is the first whose Node is new enough. */
function setUpArm64Root() {
  const packages = ["nodejs", "libucx0", "python3-numpy", "python3-msgpack", "musl"];
  return unpacked("arm64", foreignDebian("trixie", "arm64"), packages, (directory) => {
    rmSync(join(directory, "lib"), { recursive: true, force: true });
    symlinkSync("usr/lib", join(directory, "lib"));
    return directory;
  });
}

/**
 * Writes `node` and `python3` into `folder`, as scripts that run arm64 builds under qemu-user.
 * NODE_ARM64 names another Node than Debian's.
 */
export function setUpArm64(folder) {
  const root = setUpArm64Root();
  const libraries = join(root, "usr/lib/aarch64-linux-gnu");
  const path = ["", "blas", "lapack"].map((part) => join(libraries, part)).join(":");
  const qemu = [setUpQemuUser(), "-L", root, "-cpu", "cortex-a72", "-E", `LD_LIBRARY_PATH=${path}`];
  const launcher = (name, ...command) => writeLauncher(join(folder, name), [...qemu, ...command]);
  // The kernel cannot start an arm64 program, so `fork` must go through the script too.
  const preload = join(folder, "exec-path.cjs");
  writeFileSync(preload, `process.execPath = ${JSON.stringify(join(folder, "node"))};\n`);
  const node = process.env.NODE_ARM64 ?? join(root, "usr/bin/node");
  launcher("python3", join(root, "usr/bin/python3"));
  return {
    node: launcher("node", node, "--require", preload),
    muslLoader: launcher("ld-musl", join(root, "usr/lib/aarch64-linux-musl/libc.so")),
    ucx: join(libraries, "libucp.so.0"),
  };
}

/** musl's dynamic loader for x86-64, which is also its C library. */
export function setUpMuslLoader() {
  return unpacked("musl", debian, ["musl"], (directory) =>
    join(directory, "lib/x86_64-linux-musl/libc.so"),
  );
}
