import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { say } from "./run.mjs";

function holderIsGone(file) {
  try {
    // An empty file is a lock in the making: 0 names our own process group.
    process.kill(Number(readFileSync(file, "utf8")), 0);
    return false;
  } catch (error) {
    return error.code === "ESRCH";
  }
}

/** Does `work` while no other set-up holds `file`. A lock whose process has ended is taken over. */
export function exclusively(file, work) {
  for (let waits = 0; ; waits++) {
    try {
      writeFileSync(file, `${process.pid}`, { flag: "wx" });
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    if (holderIsGone(file)) rmSync(file, { force: true });
    else {
      if (waits === 0) say(`waiting for the set-up that holds ${file}`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    }
  }
  try {
    return work();
  } finally {
    rmSync(file, { force: true });
  }
}
