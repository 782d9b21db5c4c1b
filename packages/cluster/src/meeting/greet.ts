import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import { isRecord, quote } from "@commyard/core/internal";
import type { Network } from "../network.ts";
import { linkSignals } from "../waits.ts";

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
  const wait = linkSignals(signal);
  const timer = setTimeout(() => wait.abort(), answerMs);
  try {
    await comm.write({ op: "identity" }, { signal: wait.signal });
    const identity = await comm.read({ signal: wait.signal });
    return { address, comm, identity: isRecord(identity) ? identity : {} };
  } catch (error) {
    comm.abort();
    if (!wait.signal.aborted || signal?.aborted === true) throw error;
    throw new CommError(
      "ERR_CONNECT_TIMEOUT",
      `${quote(address)} did not say what it is within ${answerMs} ms. Check that it is a rendezvous or a Dask scheduler.`,
    );
  } finally {
    clearTimeout(timer);
    wait.release();
  }
}
