import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { bounded, isRecord } from "@commyard/core/internal";
import type { Network } from "./network.ts";

/** A peer's answer to `identity`, under Dask's names. */
export type Identity = Readonly<Record<string, unknown>>;

export interface Greeted {
  readonly address: string;
  readonly comm: Comm;
  readonly identity: Identity;
}

interface GreetOptions extends WaitOptions {
  readonly timeoutMs: number;
  /** For the handshake, and again for the answer. */
  readonly answerMs?: number;
}

/** Connects and asks the peer what it is. */
export async function greet(
  network: Network,
  address: string,
  { timeoutMs, answerMs = timeoutMs, signal }: GreetOptions,
): Promise<Greeted> {
  const comm = await network.dialControl(address, {
    timeoutMs,
    handshakeTimeoutMs: answerMs,
    signal,
  });
  const ask = async (wait: AbortSignal): Promise<Greeted> => {
    await comm.write({ op: "identity" }, { signal: wait });
    const identity = await comm.read({ signal: wait });
    return { address, comm, identity: isRecord(identity) ? identity : {} };
  };
  const silence = `${quote(address)} did not say what it is within ${answerMs} ms. Check that it is a rendezvous or a Dask scheduler.`;
  return bounded(ask, {
    operation: `Greeting ${quote(address)}`,
    signal,
    timeoutMs: answerMs,
    timeoutError: () => new CommError("ERR_CONNECT_TIMEOUT", silence),
  }).catch((error: unknown) => {
    comm.abort();
    throw error;
  });
}
