// Round trips with a pause before each, so that both processes have gone to sleep.
import { microseconds } from "../harness.mjs";
import { contenders } from "../subjects/index.mjs";

export const subjects = contenders();

export const workloads = [
  { rate: "1,000", pauseMs: 1, steps: 1 },
  { rate: "100", pauseMs: 10, steps: 4 },
].map(({ rate, pauseMs, steps }) => ({
  name: `paced-${1000 / pauseMs}`,
  group: "paced",
  job: { trip: "echo", args: ["small"], pauseMs },
  steps,
  metrics: [
    microseconds("p50Us", `p50Us@${pauseMs}`, `${rate} a second`),
    microseconds("cpuUs", `cpuUs@${pauseMs}`, `${rate} a second, CPU`),
  ],
}));
