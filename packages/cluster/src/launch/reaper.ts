// A process that outlives the launcher, however that dies, to end the workers that it leaves.
// Each line on stdin is a process group to watch (+id) or to forget (-id).
import { createInterface } from "node:readline";
import { endGroups } from "./groups.ts";

const groups = new Set<number>();
// A signal meant for the whole job must not end this first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => {});
for await (const line of createInterface({ input: process.stdin })) {
  const id = Number(line);
  if (id > 1) groups.add(id);
  else groups.delete(-id);
}
await endGroups([...groups], "SIGTERM");
