import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import {
  type BackendManifest,
  type Comm,
  type ConfigOptions,
  createRegistry,
  type Listener,
  type Registry,
} from "@commyard/core";
import type { Backend, BackendContext, LinkRequest, Warning } from "@commyard/core/backend";
import * as tcp from "@commyard/tcp";
import { expect, onTestFinished, vi } from "vitest";

export const coded = (code: string, message: RegExp | string = "") =>
  expect.objectContaining({
    code,
    message:
      typeof message === "string"
        ? expect.stringContaining(message)
        : expect.stringMatching(message),
  });

export async function echo(comm: Comm) {
  for await (const message of comm) await comm.write(message);
}

/** A registry with no installed backends, deaf to this process's variables. */
export const bareRegistry = (config?: ConfigOptions, env = {}) =>
  createRegistry({ discover: false, config, env });

/** Registers a backend that records what core asks of it, and by default passes that on to TCP. */
export function addSpy(
  registry: Registry,
  manifest: Partial<BackendManifest> & { name: string },
  override: (real: Backend) => Partial<Backend> = () => ({}),
) {
  const calls = {
    contexts: [] as BackendContext[],
    dials: [] as LinkRequest[],
    listens: [] as LinkRequest[],
  };
  registry.register(
    { contract: "^1.0.0", addressing: "host-port", protocols: [manifest.name], ...manifest },
    {
      async initialize(context) {
        calls.contexts.push(context);
        const real = tcp.initialize(context);
        const backend = {
          dial: real.dial.bind(real),
          listen: real.listen.bind(real),
          ...override(real),
        };
        return {
          dial(request) {
            calls.dials.push(request);
            return backend.dial({ ...request, scheme: "tcp" });
          },
          listen(request, accept, drop) {
            calls.listens.push(request);
            return backend.listen({ ...request, scheme: "tcp" }, accept, drop);
          },
        };
      },
    },
  );
  return calls;
}

/** Stands in for `listen` where the addresses are made up: nothing is bound. */
export const pretendToBind = (): Partial<Backend> => ({
  listen: async ({ location }) => ({
    location: location.replace(/:0$/, ":4000"),
    close: async () => {},
  }),
});

export async function closedAfterTest(opening: Promise<Listener>) {
  const listener = await opening;
  onTestFinished(() => listener.close());
  return listener;
}

/** Collects this test's warnings, including those that an earlier test has already caused. */
export function watchWarnings() {
  (globalThis as Record<symbol, Set<string>>)[Symbol.for("commyard.warnings.v1")]!.clear();
  const silenced = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => silenced.mockRestore());
  return watchChannel<Warning>("commyard:warning");
}

export function watchChannel<Event>(name: string) {
  const events: Event[] = [];
  const collect = (event: unknown) => void events.push(event as Event);
  subscribe(name, collect);
  onTestFinished(() => void unsubscribe(name, collect));
  return events;
}

/** A plain server on loopback, which by default accepts and stays silent. */
export async function rawServer(onSocket: (socket: Socket) => void = () => {}) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    onSocket(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  return { port: (server.address() as AddressInfo).port, sockets, close };
}

export async function justClosedPort() {
  const { port, close } = await rawServer();
  await close();
  return port;
}
