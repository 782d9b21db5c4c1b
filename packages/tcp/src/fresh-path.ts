// The paths that listeners pick for themselves. A name says which host and process made it, so that
// a later process can remove what a killed one left. Python's _links/paths.py makes the same names.
import fs from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { codeOf } from "@commyard/core/backend";

const SHORT_FOLDERS = ["/tmp", "/var/tmp", "/dev/shm"];
const NAME = /^commyard-(\w{8})-([1-9]\d{0,8})-\w{10}\.sock$/;
/** A younger socket may be another container's, and wait for one connection that is not a probe. */
const LEAST_AGE_MS = 60_000;

const searched = new Set<string>();
let ownHost: string | undefined;

export function freshName(): string {
  const random = process.getBuiltinModule("node:crypto").randomBytes(5).toString("hex");
  return `commyard-${hostMark()}-${process.pid}-${random}.sock`;
}

/** Batch systems set a temporary folder so long that no socket fits in it. */
export function freshPath(maxBytes: number): string {
  const name = freshName();
  const usual = resolve(tmpdir(), name);
  if (Buffer.byteLength(usual) <= maxBytes) return usual;
  const folder = SHORT_FOLDERS.find(isWritable);
  return folder === undefined ? usual : join(folder, name);
}

/** This user's files whose process seems to be gone. A process searches each folder once. */
export function possibleLeftovers(folder: string): string[] {
  if (searched.has(folder)) return [];
  searched.add(folder);
  try {
    return fs.readdirSync(folder).flatMap((name) => {
      const [, host, pid] = NAME.exec(name) ?? [];
      if (host !== hostMark() || isAnotherProcess(Number(pid))) return [];
      const path = join(folder, name);
      const file = fs.lstatSync(path, { throwIfNoEntry: false });
      const isOld = file !== undefined && Date.now() - file.mtimeMs > LEAST_AGE_MS;
      return isOld && file.uid === process.geteuid!() ? [path] : [];
    });
  } catch {
    // A folder may take sockets, and yet not be listed.
    return [];
  }
}

/** In a shared folder, another kernel's socket refuses connections even while it is in use. */
function hostMark(): string {
  const { createHash } = process.getBuiltinModule("node:crypto");
  return (ownHost ??= createHash("sha256").update(kernelName()).digest("hex").slice(0, 8));
}

function kernelName(): string {
  try {
    return fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8");
  } catch {
    return hostname();
  }
}

/** A restarted container gives its program the same id again. */
function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK | fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
