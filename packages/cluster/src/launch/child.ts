// The main module of each worker that is started on this machine. It imports as little as it can.
import { adoptApplicationOf, exitWhenFlushed, runProgram } from "./program.ts";

export interface ChildPlan {
  /** Without one, the process runs the worker class. */
  readonly program?: string | undefined;
  /** The script whose application supplies the backends and the settings. */
  readonly entry?: string | undefined;
  readonly cpus: readonly number[];
}

const [planText = "", ...args] = process.argv.slice(2);
const { program, entry, cpus } = JSON.parse(planText) as ChildPlan;
adoptApplicationOf(entry);
if (cpus.length > 0) await (await import("./gpus.ts")).pinTo(cpus);

if (program === undefined) {
  const { reportFailure, runWorker } = await import("./worker.ts");
  const report = (message: object) => process.send?.(message, undefined, undefined, () => {});
  await exitWhenFlushed(
    await runWorker(() => report({ ready: true })).catch((error: unknown) => {
      report({ failure: String(error) });
      return reportFailure(error);
    }),
  );
} else {
  runProgram(program, args);
}
