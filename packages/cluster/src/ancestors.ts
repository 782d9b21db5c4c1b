import { readFileSync } from "node:fs";

/** Empty if the process is gone, or is another user's. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** Zero if it has none, or is gone. */
export function parentOf(pid: number): number {
  return Number(/^PPid:\s*(\d+)/m.exec(readProc(pid, "status"))?.[1] ?? 0);
}

export function hasVariable(pid: number, name: string): boolean {
  return `\0${readProc(pid, "environ")}`.includes(`\0${name}=`);
}

/** The value that the nearest ancestor with this flag on its command line has for it. */
export function ancestorsFlag(flag: string): string | undefined {
  for (let pid = process.ppid; pid > 0; pid = parentOf(pid)) {
    const args = readProc(pid, "cmdline").split("\0");
    if (args.includes(flag)) return args[args.indexOf(flag) + 1];
  }
  return undefined;
}
