// The child process of a self-test: probe.js ROLE PROTOCOL ADDRESS...
import { randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import type { Comm, Listener } from "@commyard/core";
import { codeOf, type Warning } from "@commyard/core/backend";
import { BackendRegistry } from "@commyard/core/internal";
import { describeFailure } from "../output.ts";
import { type ProbeReport, type ProbeRole } from "./probe-reports.ts";

const LARGE_MESSAGE_BYTES = 8 * 2 ** 20;

const [role, protocol, ...addresses] = process.argv.slice(2) as [ProbeRole, string, ...string[]];

// The test runs on loopback, whatever a site has set for its real listeners and certificates.
const registry = new BackendRegistry({
  config: {
    interface: null,
    portRange: null,
    contactAddress: null,
    require: null,
    tls: { verifyHostname: false },
  },
});

/** Resolves once the report is sent, so that a crash cannot lose it. */
function report(message: ProbeReport): Promise<void> {
  return new Promise((resolve) => process.send?.(message, () => resolve()));
}

async function start(): Promise<void> {
  await report({ kind: "step", step: "starting the backend" });
  const verdict = await registry.judge(protocol);
  if ("error" in verdict) throw verdict.error;
  const backend = await registry.start(verdict.declaration);
  const contexts = (await registry.cudaContextsOf(verdict.declaration))?.map(
    ({ origin, uuid, name }) => `${origin} on ${uuid} (${name})`,
  );
  const cudaContext = contexts && (contexts.join(", ") || "none");
  await report({ kind: "facts", facts: backend.describe?.() ?? {}, cudaContext });
}

async function echo(comm: Comm): Promise<void> {
  for await (const message of comm) await comm.write(message);
}

/** Takes the first address that the backend understands. */
async function listen([address = "", ...others]: readonly string[]): Promise<Listener> {
  await report({ kind: "step", step: "listening" });
  try {
    return await registry.listen(address, echo);
  } catch (error) {
    if (codeOf(error) !== "ERR_BAD_ADDRESS" || others.length === 0) throw error;
    return listen(others);
  }
}

async function dial(address: string): Promise<void> {
  await report({ kind: "step", step: "connecting" });
  const comm = await registry.connect(address, { timeoutMs: 10_000 });
  const large = Math.min(LARGE_MESSAGE_BYTES, registry.settings.config.limits.messageSize / 2);
  for (const [name, size] of [
    ["small", 1],
    ["large", Math.floor(large)],
  ] as const) {
    await report({ kind: "step", step: `echoing a ${name} message` });
    const payload = randomBytes(size);
    await comm.write({ payload });
    const reply = await comm.read<{ payload: Uint8Array }>();
    if (!payload.equals(reply.payload)) throw new Error("The bytes that came back were different.");
  }
  const { transports } = comm.info;
  await report({ kind: "step", step: "closing" });
  await comm.close();
  await report({ kind: "passed", transports });
}

process.on("disconnect", () => process.exit());
subscribe("commyard:warning", (warning) => {
  const { code, message } = warning as Warning;
  void report({ kind: "warning", code, message });
});

try {
  await start();
  if (role === "dial") {
    await dial(addresses[0] ?? "");
  } else {
    const { contactAddress } = await listen(addresses);
    if (role === "both") await dial(contactAddress);
    else await report({ kind: "listening", address: contactAddress });
  }
} catch (error) {
  await report({ kind: "failed", failure: describeFailure(error) });
}
