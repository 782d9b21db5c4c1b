import { readFileSync } from "node:fs";

/** How a user namespace shows every user that it does not map. */
const OVERFLOW_USER = 65_534;

/** Whether a user id from the kernel is certain to be this process's own. */
export function isOwnUser(id: number): boolean {
  return id === process.geteuid!() && (id !== OVERFLOW_USER || mapsEveryUser());
}

function mapsEveryUser(): boolean {
  try {
    return /^\s*0\s+0\s+4294967295\s*$/.test(readFileSync("/proc/self/uid_map", "latin1"));
  } catch {
    return false;
  }
}
