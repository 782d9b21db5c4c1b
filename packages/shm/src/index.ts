import { clearTimeout, setTimeout } from "node:timers";
import { isMainThread } from "node:worker_threads";
import {
  type Backend,
  type BackendContext,
  CommError,
  type Config,
  descriptorShortage,
  type Link,
  type LinkMemory,
  type LinkRequest,
} from "@commyard/core/backend";
import { dialSocketFile, listenAtSocketFile } from "@commyard/tcp/internal/socket-file";
import { HAS_LIBUV, type Id } from "./addon.ts";
import { dialDask } from "./dask-port.ts";
import { FrameFiles } from "./frame-files.ts";
import { Spans } from "./spans.ts";
import { type LinkOptions, ShmLink } from "./link.ts";
import { PrivateMemory } from "./private-memory.ts";
import { Runtime } from "./runtime.ts";
import { settingsOf } from "./settings.ts";

/** How long a listener rests after it could not accept. */
const ACCEPT_RETRY_MS = 100;

const SLOW_BUFFERS = {
  code: "COMMYARD_SHM_SLOW_BUFFERS",
  message:
    "shm:// cannot use this runtime's V8 functions, so each 64 MiB that it receives costs a full " +
    "garbage collection. Update commyard, or set plugins.shm.v8-buffers to false to accept that.",
};

type Thread = Pick<LinkOptions, "runtime" | "spans" | "files">;

let thread: Thread | undefined;

function openThread(): Thread {
  const runtime = new Runtime();
  const spans = new Spans(runtime);
  return { runtime, spans, files: new FrameFiles(runtime.native, spans) };
}

/** @internal Core's buffer pool asks for this. It throws where there is no addon. */
export function privateMemory(capacity: number, config: Config): LinkMemory | undefined {
  // One buffer that outlived a worker thread would keep all the pages of that thread's arena.
  if (!isMainThread || !HAS_LIBUV || !settingsOf(config).v8Buffers) return undefined;
  const { runtime, spans } = (thread ??= openThread());
  return runtime.native.v8Buffers ? new PrivateMemory(runtime.native, spans, capacity) : undefined;
}

export function initialize({ config, warn }: BackendContext): Backend {
  if (process.platform !== "linux") {
    throw new CommError(
      "ERR_BACKEND_UNAVAILABLE",
      `shm:// runs on Linux only, and this is ${process.platform}. Use unix:// or tcp://.`,
    );
  }
  settingsOf(config);
  const { runtime, spans, files } = (thread ??= openThread());
  const { native } = runtime;
  const optionsOf = (request: LinkRequest): LinkOptions => {
    const settings = settingsOf(request.config);
    const expectsV8 = settings.v8Buffers && native.externalBuffers && HAS_LIBUV;
    if (expectsV8 && !native.v8Buffers) warn(SLOW_BUFFERS);
    return { runtime, spans, files, warn, settings };
  };

  return {
    async dial(request) {
      const options = optionsOf(request);
      const link = (channel: Id, peerLocation: string): Link =>
        new ShmLink(channel, { localLocation: "", peerLocation }, options);
      const toDask = dialDask(runtime, request.location, spinNs(options));
      if (toDask !== undefined) return link(toDask, request.location);
      return dialSocketFile(request.location, (path) =>
        link(native.connect(path, spinNs(options)), path),
      );
    },

    async listen(request, accept, drop) {
      const options = optionsOf(request);
      return listenAtSocketFile(request.location, (bindPath, path) => {
        const listener = native.listen(bindPath, request.config.socketBacklog);
        const locations = { localLocation: path, peerLocation: "" };
        const link = (channel: Id): Link => new ShmLink(channel, locations, options);
        return serve(listener, options, (channel) => accept(link(channel)), drop);
      });
    },

    describe() {
      const buffers = native.v8Buffers && settingsOf(config).v8Buffers ? "V8" : "Node-API";
      return { buffers: native.externalBuffers ? buffers : "copied" };
    },
  };
}

function spinNs({ settings }: LinkOptions): number {
  return settings.spin * 1e6;
}

/** Accepts connections until the result is called. */
function serve(
  listener: Id,
  options: LinkOptions,
  accept: (channel: Id) => void,
  drop: (error: unknown) => void,
): () => void {
  const { runtime } = options;
  let retry: NodeJS.Timeout | undefined;
  let failing = false;
  const acceptWaiting = (): void => {
    try {
      while (runtime.handlers.has(listener)) {
        const channel = runtime.native.accept(listener, spinNs(options));
        if (channel === 0) return;
        failing = false;
        accept(channel);
      }
    } catch (error) {
      retry = setTimeout(acceptWaiting, ACCEPT_RETRY_MS).unref();
      if (!failing)
        drop(descriptorShortage("A shm:// listener is turning connections away", error) ?? error);
      failing = true;
    }
  };
  runtime.handlers.set(listener, acceptWaiting);
  return () => {
    clearTimeout(retry);
    runtime.close(listener);
  };
}
