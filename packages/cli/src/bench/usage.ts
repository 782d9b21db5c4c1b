// What other processes have used, from /proc. Where that does not tell, a figure is NaN.
import { existsSync, readdirSync, readFileSync } from "node:fs";

const list = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    // The process or thread has ended.
    return "";
  }
}

export function withChildren(pids: readonly number[]): number[] {
  const parentOf = (pid: number) =>
    Number(/^PPid:\s*(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1]);
  const everyone = list("/proc").map(Number).filter(Boolean);
  return [...pids, ...everyone.filter((pid) => parentOf(pid) > 0 && pids.includes(parentOf(pid)))];
}

/** The time of the living threads. A process's own total is kept only in steps of 10 ms. */
export function cpuMicroseconds(pids: readonly number[]): number {
  const nanoseconds = pids
    .flatMap((pid) => list(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`))
    .reduce((sum, file) => sum + Number(read(file).split(" ")[0]), 0);
  return nanoseconds / 1000 || Number.NaN;
}

export function peakMiB(pid: number): number {
  return Number(/^VmHWM:\s*(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1]) / 1024;
}
