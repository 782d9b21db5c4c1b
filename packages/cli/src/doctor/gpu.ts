import { fork } from "node:child_process";
import { once } from "node:events";
import type { Check, Finding } from "./finding.ts";

const PROBE = new URL("gpu-probe.js", import.meta.url);
/** The probe and its peer each make a context, which takes seconds on an idle GPU. */
const CONTEXT_ALLOWANCE_MS = 30_000;

export const gpuCheck: Check = {
  title: "GPU",
  async *run({ registry, env, protocols, timeoutMs }) {
    const addresses = [];
    for (const name of protocols.length === 0 ? ["ucx", "shm"] : protocols) {
      if (!/^(ucx|shm$)/.test(name) || "error" in (await registry.judge(name))) continue;
      addresses.push(name === "shm" ? "shm://" : `${name}://127.0.0.1:0`);
    }
    const probe = fork(PROBE, ["inspect", ...addresses], {
      env,
      execArgv: ["--no-warnings"],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      timeout: timeoutMs + CONTEXT_ALLOWANCE_MS,
      killSignal: "SIGKILL",
    });
    const findings: Finding[] = [];
    probe.on("message", (finding) => findings.push(finding as Finding));
    const [code, signal] = (await once(probe, "close")) as [number | null, string | null];
    yield* findings;
    if (code === 0) return;
    yield {
      subject: "gpu",
      status: "failed",
      summary: `The process that tests the GPU ${probe.killed ? "hung" : `ended with ${signal ?? code}`}.`,
      fix: 'Check that "nvidia-smi" works, and that UCX was built for this version of CUDA.',
    };
  },
};
