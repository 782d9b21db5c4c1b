// A process that dies cannot end its children, so a second one waits to do that: the reaper. It
// works for a child in any language, also one that is still loading or that blocks.
import type { ChildProcess } from "node:child_process";
import { warn } from "@commyard/core/internal";

/**
 * Reads lines of "group killAfterMs" until its stdin closes, which it does however the parent
 * ends. It is text, so that it needs no file beside an application's bundle. The title keeps it
 * out of `killall node`.
 */
const PROGRAM = `
process.title = "commyard-reaper";
for (const name of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(name, () => {});
function signal(group, name) {
  try { return process.kill(-group, name); } catch { return false; }
}
async function end(group, killAfterMs) {
  if (!signal(group, "SIGTERM")) return;
  for (let waited = 0; waited < killAfterMs; waited += 50) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    if (!signal(group, 0)) return;
  }
  signal(group, "SIGKILL");
}
const lines = process.getBuiltinModule("node:fs").readFileSync(0, "utf8").split("\\n");
const groups = new Map(lines.map((line) => line.split(" ").map(Number)));
for (const [group, killAfterMs] of groups) if (killAfterMs > 0) end(group, killAfterMs);
`;

/** The time between SIGTERM and SIGKILL, by process group. */
const groups = new Map<number, number>();
/** One serves all groups, and it runs only while there are any. */
let reaper: ChildProcess | undefined;

/** Has the process group that `start` makes ended if this process dies before `forgetGroup`. */
export function startWatchedGroup(start: () => ChildProcess, killAfterMs: number): ChildProcess {
  // First, so that the child is never without one.
  if (reaper === undefined) startReaper();
  try {
    const child = start();
    if (child.pid !== undefined) {
      groups.set(child.pid, killAfterMs);
      tell(child.pid, killAfterMs);
    }
    return child;
  } finally {
    dismissIfIdle();
  }
}

/** For a group that has ended, whose number the system may now give to another. */
export function forgetGroup(group: number): void {
  groups.delete(group);
  tell(group, 0);
  dismissIfIdle();
}

function tell(group: number, killAfterMs: number): void {
  reaper?.stdin?.write(`${group} ${killAfterMs}\n`);
}

function dismissIfIdle(): void {
  if (groups.size > 0) return;
  reaper?.stdin?.end();
  reaper = undefined;
}

function startReaper(): void {
  try {
    reaper = spawnReaper();
  } catch (error) {
    return warnOfNoReaper(String(error));
  }
  const started = reaper;
  const onEnd = (why: string): void => {
    if (reaper !== started) return;
    reaper = undefined;
    // One that was killed is replaced. One that failed would only fail again.
    if (/^SIG(KILL|TERM|INT|HUP)$/.test(why)) startReaper();
    else warnOfNoReaper(why);
  };
  started.on("error", (error) => onEnd(error.message));
  started.on("exit", (status, signal) => onEnd(signal ?? `exit status ${status}`));
  started.stdin?.on("error", () => {});
  started.unref();
  for (const [group, killAfterMs] of groups) tell(group, killAfterMs);
}

function spawnReaper(): ChildProcess {
  // A single executable application would run itself again in place of the program.
  const runtime = process.getBuiltinModule("node:sea")?.isSea() ? "node" : process.execPath;
  // NODE_OPTIONS and its like would load the application's tooling.
  const variables = Object.entries(process.env).filter(([name]) => !name.startsWith("NODE_"));
  return process.getBuiltinModule("node:child_process").spawn(runtime, ["-e", PROGRAM], {
    cwd: "/",
    env: { ...Object.fromEntries(variables), ELECTRON_RUN_AS_NODE: "1", BUN_BE_BUN: "1" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
}

function warnOfNoReaper(why: string): void {
  warn({
    code: "COMMYARD_CHILDREN_UNWATCHED",
    message: `The Node process that ends this one's children when it dies could not run (${why}), so a busy child may outlive it. Check that this process may start Node.`,
  });
}
