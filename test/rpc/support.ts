import { once } from "node:events";
import { type Comm, connect, listen } from "@commyard/core";
import { type Handler, rpc, type RpcOptions, serve, type ServeOptions } from "@commyard/rpc";
import { onTestFinished, vi } from "vitest";

export const LOOPBACK = "tcp://127.0.0.1:0";
export const features = { rpc: 2 };

export const until = (condition: () => unknown) =>
  vi.waitUntil(condition, { timeout: 20_000, interval: 5 });

/** A server and a peer of it, both closed after the test. */
export async function start<Handlers extends Record<string, Handler>>(
  handlers: Handlers,
  options: RpcOptions = {},
  { address = LOOPBACK, ...serveOptions }: ServeOptions & { address?: string } = {},
) {
  const server = await serve(address, handlers, serveOptions);
  const peer = rpc<Handlers>(server.contactAddress, options);
  onTestFinished(() => peer.close().then(() => server.close()));
  return { server, peer };
}

/** A handler that waits until its signal aborts. */
export function blocking() {
  const signals: AbortSignal[] = [];
  const block: Handler = (_args, { signal }) => (signals.push(signal), once(signal, "abort"));
  return { block, signals, entered: (count = 1) => until(() => signals.length >= count) };
}

/** A comm on which the test plays the caller. */
export async function rawCaller(address: string, offer = features): Promise<Comm> {
  const comm = await connect(address, { features: offer });
  onTestFinished(() => comm.abort());
  return comm;
}

/** A peer whose server the test plays. */
export async function rawServer() {
  const comms: Comm[] = [];
  const listener = await listen(LOOPBACK, (comm) => comms.push(comm), { features });
  const peer = rpc(listener.contactAddress);
  onTestFinished(async () => {
    for (const comm of comms) comm.abort();
    await Promise.all([peer.close(), listener.close()]);
  });
  return { peer, accepted: async (index = 0) => (await until(() => comms[index])) as Comm };
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function* streamOf<Item>(items: Iterable<Item>) {
  yield* items;
}

/** What a promise rejects with. */
export const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    (value) => Promise.reject(new Error(`It gave ${JSON.stringify(value)}.`)),
    (error) => error,
  );

/** A promise that the test settles. */
export function gate() {
  let open!: (value?: unknown) => void;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
