import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../output.ts";
import type { DoctorContext, Facts } from "./finding.ts";
import type { ProbeReport, ProbeRole } from "./probe-reports.ts";

type Ending =
  | { readonly kind: "passed"; readonly transports: readonly string[] }
  /** The probe caught an error. */
  | { readonly kind: "failed"; readonly failure: Failure }
  /** A probe died or hung. */
  | { readonly kind: "lost"; readonly how: string };

export interface ProbeOutcome {
  readonly ending: Ending;
  /** What was under way at the end. */
  readonly step: string;
  readonly facts: Facts;
  readonly cudaContext: string | undefined;
  readonly warnings: readonly { readonly code: string; readonly message: string }[];
  /** The end of what the probes wrote. */
  readonly output: string;
}

const PROBE = new URL("probe.js", import.meta.url);
const OUTPUT_KEPT = 600;
/** A probe's error may be caused by its peer's crash, which is reported a moment later. */
const CRASH_GRACE_MS = 250;
const EXIT_GRACE_MS = 2000;

/** Runs one protocol's self-test in child processes, and leaves none of them behind. */
export async function runProbes(
  role: "listen" | "both",
  protocol: string,
  addresses: readonly string[],
  { env, timeoutMs }: DoctorContext,
): Promise<ProbeOutcome> {
  const children: ChildProcess[] = [];
  const warnings: { code: string; message: string }[] = [];
  let step = "starting Node";
  let facts: Facts = {};
  let cudaContext: string | undefined;
  let output = "";
  let timer: NodeJS.Timeout | undefined;

  const ending = await new Promise<Ending>((end) => {
    timer = setTimeout(end, timeoutMs, { kind: "lost", how: `hung for ${timeoutMs} ms` });
    const onReport = (report: ProbeReport) => {
      if (report.kind === "step") step = report.step;
      else if (report.kind === "facts") ({ facts, cudaContext } = report);
      else if (report.kind === "warning") warnings.push(report);
      else if (report.kind === "listening") launch("dial", [report.address]);
      else if (report.kind === "passed") end(report);
      else setTimeout(end, children.length > 1 ? CRASH_GRACE_MS : 0, report);
    };
    const launch = (childRole: ProbeRole, childAddresses: readonly string[]) => {
      const child = fork(PROBE, [childRole, protocol, ...childAddresses], {
        env,
        execArgv: ["--no-warnings"],
        stdio: ["ignore", "pipe", "pipe", "ipc"],
      });
      children.push(child);
      for (const stream of [child.stdout, child.stderr]) {
        stream?.on("data", (chunk) => (output = `${output}${chunk}`.slice(-OUTPUT_KEPT)));
      }
      child.on("message", onReport);
      child.on("error", (error) => end({ kind: "lost", how: `could not run (${error.message})` }));
      child.on("close", (code, signal) => {
        end({ kind: "lost", how: signal ? `was killed by ${signal}` : `exited with code ${code}` });
      });
    };
    launch(role, addresses);
  });

  clearTimeout(timer);
  const outcome = {
    ending,
    step,
    facts,
    cudaContext,
    warnings: [...warnings],
    output: output.trim(),
  };
  await Promise.all(
    children.map((child) => stop(child, ending.kind === "lost" ? 0 : EXIT_GRACE_MS)),
  );
  return outcome;
}

/** A probe that exits by itself frees its socket files and shared memory. */
async function stop(child: ChildProcess, graceMs: number): Promise<void> {
  child.removeAllListeners("message");
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, "exit");
  if (child.connected) child.disconnect();
  await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
  child.kill("SIGKILL");
  await exited;
}
