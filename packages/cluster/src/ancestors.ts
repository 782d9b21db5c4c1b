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

function* ancestors(): Generator<number> {
  for (let pid = process.ppid; pid > 0; pid = parentOf(pid)) yield pid;
}

/** The value that the nearest ancestor with this flag on its command line has for it. */
export function ancestorsFlag(flag: string): string | undefined {
  for (const pid of ancestors()) {
    const args = readProc(pid, "cmdline").split("\0");
    if (args.includes(flag)) return args[args.indexOf(flag) + 1];
  }
  return undefined;
}

export function hasAncestorNamed(prefix: string): boolean {
  return [...ancestors()].some((pid) => readProc(pid, "comm").startsWith(prefix));
}

/** This process's ties to a terminal. An interactive shell gives each job its own process group. */
export function terminalUse(): { hasTerminal: boolean; isShellJob: boolean } {
  const stat = readProc(process.pid, "stat");
  // The name comes first, in brackets, and may hold spaces.
  const [, , group, session, terminal = "0"] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const hasTerminal = terminal !== "0";
  return { hasTerminal, isShellJob: hasTerminal && group !== session };
}
