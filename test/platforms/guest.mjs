// Runs a program in an emulated Linux guest that has software RoCE and no network device.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { depsPath, root } from "../../scripts/setup/workspace.mjs";

/** Of a dummy device inside the guest, which carries the RDMA device rxe0. */
export const GUEST_ADDRESS = "198.51.100.1";

const MODULES = "virtio_pci 9pnet_virtio 9p dummy veth crc32_generic rdma_ucm rdma_rxe".split(" ");

const word = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** What the guest sees of this machine, read-only. */
function sharedFolders() {
  const wanted = ["/usr", root, depsPath(), dirname(dirname(process.execPath))];
  const folders = [...new Set(wanted.map((folder) => fs.realpathSync(folder)))];
  return folders.filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)));
}

/** The kernel's modules by name, each after those that it needs. */
function readModules(tools) {
  const folder = join(tools, "lib/modules");
  const available = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  const images = new Map();
  const add = (name) => {
    if (images.has(name)) return;
    const file = available.find((path) => path.endsWith(`/${name}.ko`));
    if (file === undefined) throw new Error(`The guest's kernel has no ${name}.ko in ${folder}.`);
    const image = fs.readFileSync(join(folder, file));
    const [, needed] = /depends=([\w,-]*)/.exec(image.toString("latin1"));
    needed.split(",").filter(Boolean).forEach(add);
    images.set(name, image);
  };
  MODULES.forEach(add);
  return images;
}

function makeInitramfs(tools, scratch, job) {
  const tree = join(scratch, "tree");
  const put = (path, content) => {
    fs.mkdirSync(dirname(join(tree, path)), { recursive: true });
    fs.writeFileSync(join(tree, path), content, { mode: 0o755 });
  };
  const busybox = join(tools, "bin/busybox");
  put("busybox", fs.readFileSync(busybox));
  put("init", fs.readFileSync(new URL("guest-init.sh", import.meta.url)));
  put("job", job);
  put("etc/libibverbs.d/rxe.driver", "driver rxe\n");
  put("etc/passwd", "root:x:0:0::/tmp:/bin/sh\n");
  put("etc/hosts", "127.0.0.1 localhost guest\n");
  for (const [index, [name, image]] of [...readModules(tools)].entries()) {
    put(`modules/${100 + index}-${name}.ko`, image);
  }
  const input = fs.readdirSync(tree, { recursive: true }).join("\n");
  const archive = join(scratch, "initramfs");
  execFileSync(busybox, ["cpio", "-o", "-H", "newc", "-F", archive], {
    cwd: tree,
    input,
    stdio: "pipe",
  });
  return archive;
}

function qemuArguments(tools, initramfs, folders) {
  const kernel = fs.readdirSync(join(tools, "boot")).find((name) => name.startsWith("vmlinuz"));
  const share = (folder, index) =>
    `local,path=${folder.replaceAll(",", ",,")},mount_tag=f${index},` +
    "security_model=none,readonly=on,multidevs=remap";
  return [
    ["-accel", "tcg", "-cpu", "Nehalem", "-smp", "2", "-m", "2048"],
    ["-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot"],
    ["-L", join(tools, "usr/share/qemu"), "-L", join(tools, "usr/share/seabios")],
    ["-kernel", join(tools, "boot", kernel), "-initrd", initramfs],
    ["-append", "console=ttyS0 quiet panic=-1 mitigations=off"],
    ...folders.map((folder, index) => ["-virtfs", share(folder, index)]),
  ].flat();
}

/**
 * Boots the guest, and runs this Node there with `args`, in the repository's root. `tools` is what
 * `setUpGuest` gives, and `onLine` gets the output. Gives the program's exit status.
 */
export async function runNodeInGuest(tools, args, { limitMs, onLine }) {
  const folders = sharedFolders();
  const job = `tools=${word(tools)} address=${GUEST_ADDRESS}
    set -- ${folders.map(word).join(" ")}
    run() { cd ${word(root)} && ${[process.execPath, ...args].map(word).join(" ")}; }\n`;
  const scratch = fs.mkdtempSync(join(tmpdir(), "commyard-guest-"));
  try {
    const initramfs = makeInitramfs(tools, scratch, job);
    const qemu = spawn(join(tools, "qemu"), qemuArguments(tools, initramfs, folders), {
      stdio: ["ignore", "pipe", "inherit"],
      timeout: limitMs,
    });
    let status;
    createInterface({ input: qemu.stdout }).on("line", (line) => {
      const reported = /^guest status (\d+)$/.exec(line);
      if (reported !== null) status = Number(reported[1]);
      else if (status === undefined) onLine(line);
    });
    await once(qemu, "close");
    if (status !== undefined) return status;
    throw new Error(qemu.killed ? `The guest ran past ${limitMs} ms.` : "The guest crashed.");
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}
