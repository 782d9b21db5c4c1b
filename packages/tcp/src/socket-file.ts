// Socket files that only their owner can connect to. @commyard/shm uses them too, outside semver.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { dirname, join, resolve } from "node:path";
import { codeOf, CommError, type Link, type LinkListener } from "@commyard/core/backend";
import { freshPath, possibleLeftovers } from "./fresh-path.ts";

/** What `sockaddr_un` holds. Node would cut a longer path short without a word. */
const MAX_PATH_BYTES = process.platform === "linux" ? 107 : 103;
/** The socket is first bound as `.XXXXXX/s` in the same folder. */
const MAX_FOLDER_BYTES = MAX_PATH_BYTES - "/.XXXXXX/s".length;

/** Makes a socket listen at `bindPath`, and gives the way to close it. Peers will dial `path`. */
type Bind = (bindPath: string, path: string) => (() => void) | Promise<() => void>;

export async function dialSocketFile(
  location: string,
  dial: (path: string) => Link | Promise<Link>,
): Promise<Link> {
  const path = socketPath(requireLocation(location));
  try {
    return await dial(path);
  } catch (cause) {
    if (codeOf(cause) !== "EACCES") throw cause;
    throw badPath(path, "permission is denied. Run as the user who listens there", cause);
  }
}

export function requireLocation(location: string): string {
  if (location === "") throw badPath(location, "it is empty. Use the listener's contactAddress");
  return location;
}

/** An empty location picks a free path. */
export async function listenAtSocketFile(location: string, bind: Bind): Promise<LinkListener> {
  const path = socketPath(location === "" ? freshPath(MAX_PATH_BYTES) : location);
  for (const leftover of location === "" ? possibleLeftovers(dirname(path)) : []) {
    await removeStaleSocket(leftover).catch(() => {});
  }
  const { file, stop } = await bindPrivately(path, bind);
  const close = async (): Promise<void> => {
    try {
      removeIfStill(path, file);
    } finally {
      stop();
    }
  };
  return { location: path, close };
}

export function fullPath(location: string): string {
  if (location.includes("\0")) throw badPath(location, "it holds a NUL character");
  if (location.endsWith("/")) throw badPath(location, "it names a folder. Add a file's name");
  return resolve(location);
}

function socketPath(location: string): string {
  const path = fullPath(location);
  checkLength(path, "it", Buffer.byteLength(path), MAX_PATH_BYTES);
  return path;
}

function checkLength(path: string, what: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw badPath(path, `${what} has ${bytes} bytes, and the limit is ${limit}. Use a shorter one`);
}

/**
 * Binds in a private folder and then links the socket into place, so that whatever the umask, the
 * path never shows a socket that others may use or that does not yet listen.
 */
async function bindPrivately(
  path: string,
  bind: Bind,
): Promise<{ file: fs.Stats; stop: () => void }> {
  const folder = dirname(path);
  checkLength(path, "its folder", Buffer.byteLength(folder), MAX_FOLDER_BYTES);
  if (fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() !== true) {
    throw badPath(path, "its folder does not exist. Create it first");
  }
  const staging = fs.mkdtempSync(`${join(folder, "/")}.`);
  let stop: (() => void) | undefined;
  try {
    const staged = join(staging, "s");
    stop = await bind(staged, path);
    fs.chmodSync(staged, 0o600);
    if (!tryLink(staged, path)) {
      await removeStaleSocket(path);
      if (!tryLink(staged, path)) throw inUse(path, "another listener has just taken it");
    }
    return { file: fs.lstatSync(staged), stop };
  } catch (error) {
    stop?.();
    throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

function tryLink(existing: string, path: string): boolean {
  try {
    fs.linkSync(existing, path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** A socket that refuses connections was left by a process that is gone. Nothing else is removed. */
async function removeStaleSocket(path: string): Promise<void> {
  const file = fs.lstatSync(path, { throwIfNoEntry: false });
  if (file === undefined) return;
  if (!file.isSocket()) throw inUse(path, "it exists and is not a socket");
  const probe = net.connect({ path });
  const refusal = await once(probe, "connect").then(() => undefined, codeOf);
  probe.destroy();
  if (refusal === "EACCES") throw inUse(path, "it is another user's socket");
  if (refusal !== "ECONNREFUSED" && refusal !== "ENOENT") throw inUse(path, "a listener has it");
  removeIfStill(path, file);
}

/** Another listener may have replaced the file since. */
function removeIfStill(path: string, file: fs.Stats): void {
  const now = fs.lstatSync(path, { throwIfNoEntry: false });
  if (now?.ino === file.ino && now.dev === file.dev) fs.rmSync(path, { force: true });
}

export function badPath(path: string, why: string, cause?: unknown): CommError {
  const message = `Cannot use the socket path ${JSON.stringify(path)}: ${why}.`;
  return new CommError("ERR_BAD_ADDRESS", message, cause === undefined ? undefined : { cause });
}

export function inUse(path: string, why: string): CommError {
  const message = `Cannot listen at ${JSON.stringify(path)}: ${why}. Choose another path, or none.`;
  return new CommError("ERR_ADDRESS_IN_USE", message);
}
