import { type Comm, CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { bounded, defaultRegistry, isRecord } from "@commyard/core/internal";
import type { DialOptions } from "@commyard/rpc/internal";

export interface Greeted {
  readonly address: string;
  readonly comm: Comm;
  /** The peer's answer to `identity`, under Dask's names. */
  readonly identity: Readonly<Record<string, unknown>>;
}

/** `handshakeTimeoutMs`, or else `timeoutMs`, also bounds the wait for the answer. */
export type GreetOptions = DialOptions & { readonly timeoutMs: number };

/** Connects and asks the peer what it is. */
export async function greet(address: string, given: GreetOptions): Promise<Greeted> {
  const { registry = defaultRegistry(), handshakeTimeoutMs = given.timeoutMs, ...options } = given;
  const comm = await registry.connect(address, { ...options, handshakeTimeoutMs });
  const ask = async (signal: AbortSignal): Promise<Greeted> => {
    await comm.write({ op: "identity" }, { signal });
    const identity = await comm.read({ signal });
    return { address, comm, identity: isRecord(identity) ? identity : {} };
  };
  const silence = `${quote(address)} did not say what it is within ${handshakeTimeoutMs} ms. Check that it is a rendezvous or a Dask scheduler.`;
  return bounded(ask, {
    operation: `Greeting ${quote(address)}`,
    signal: options.signal,
    timeoutMs: handshakeTimeoutMs,
    timeoutError: () => new CommError("ERR_CONNECT_TIMEOUT", silence),
  }).catch((error: unknown) => {
    comm.abort();
    throw error;
  });
}
