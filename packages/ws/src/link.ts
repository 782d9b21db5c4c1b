import type { Socket } from "node:net";
import { setImmediate } from "node:timers";
import {
  BurstFlusher,
  codeOf,
  CommError,
  type Config,
  type Link,
  type LinkDescription,
  type LinkReceiver,
  type LinkUpgrade,
} from "@commyard/core/backend";
import { totalBytes } from "@commyard/core/internal";
import { watchPeerHost } from "@commyard/tcp/internal";
import { WebSocket } from "ws";
import { COPIED_BYTES, DaskFraming, type Framing, StreamFraming } from "./framing.ts";
import { noteLastPayload } from "./library-garbage.ts";
import { describe, MIN_PAYLOAD_BYTES, webSocketOptions } from "./socket-options.ts";

const CLOSE_NORMAL = 1000;
const CLOSE_TOO_BIG = 1009;
/** The close codes of a clean end: normal, going away, and none, which is what Dask sends. */
const CLEAN_CLOSE_CODES = [CLOSE_NORMAL, 1001, 1005];
/** With this much unsent, even a copied message makes its sender wait. */
const BACKLOG_BYTES = 256 * 1024;
/** No single write is longer: TLS fails near 2 GiB, and a dialler copies what it masks. */
const FRAGMENT_BYTES = 4 * 2 ** 20;
/** Each is two buffers, and Wine fails a write of more than IOV_MAX, which is 1,024. */
const WRITE_FRAGMENTS = 512;
/** An upper bound for the headers and control frames around one WebSocket message. */
const FRAMING_SLACK = 4096;
/** After this many WebSocket messages, reading waits for the event loop's next turn. */
const TURN_PAYLOADS = 2048;

/** Both ends of a WebSocket connection. `socket` is the one that `webSocket` runs on. */
export class WebSocketLink implements Link {
  readonly shardSize: number;
  readonly upgrade: LinkUpgrade;
  readonly #webSocket: WebSocket;
  readonly #socket: Socket;
  readonly #description: LinkDescription;
  readonly #cap: number;
  readonly #burst = new BurstFlusher(() => this.#uncork());
  #corked = false;
  #receiver: LinkReceiver | undefined;
  #framing: Framing | undefined;
  /** WebSocket messages that arrived while paused, from `#backlogStart` on. */
  #backlog: Buffer[] = [];
  #backlogStart = 0;
  /** Bytes that the ws library holds of a WebSocket message that is not complete yet. */
  #bufferedBytes = 0;
  #completedInChunk = false;
  #payloadsInTurn = 0;
  #outcome: { readonly error: unknown } | "ended" | undefined;
  #done = false;
  #rejectWrite: ((error: unknown) => void) | undefined;

  constructor(webSocket: WebSocket, socket: Socket, config: Config) {
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#description = describe(socket);
    this.#cap = webSocketOptions(config).maxPayload;
    this.shardSize = config.ws.shard;
    this.upgrade = {
      offer: { streamCap: this.#cap },
      complete: (offer) => {
        const cap = (offer as { streamCap?: unknown } | undefined)?.streamCap;
        if (typeof cap === "number" && cap >= MIN_PAYLOAD_BYTES) {
          const payloadBytes = Math.floor(Math.min(cap, this.shardSize));
          this.#framing = new StreamFraming(this.#receiver!, payloadBytes);
          this.#framing.paused = true;
        }
        return Promise.resolve();
      },
    };
    webSocket.on("message", (data, isBinary) => this.#onMessage(data as Buffer, isBinary));
    webSocket.on("error", (error) => this.#stop({ error: this.#explain(error) }));
    webSocket.on("close", (code) => {
      const error = socket.errored ?? closeError(code);
      this.#stop(CLEAN_CLOSE_CODES.includes(code) ? "ended" : { error });
      this.#rejectWrite?.(error);
      // Deno never frees a closed socket, which must not keep the comm.
      if (this.#done) this.#receiver = this.#framing = undefined;
    });
    // Runs after the library's own listener, so the chunk is parsed already.
    socket.on("data", (chunk: Buffer) => this.#onChunk(chunk.length));
    catchFailedAllocations(socket, (error) => this.#stop({ error }));
    watchPeerHost(socket, config.timeouts.tcp);
  }

  start(receiver: LinkReceiver): void {
    this.#receiver = receiver;
    this.#framing = new DaskFraming(receiver);
    this.#socket.unref();
    this.resume();
  }

  send(frames: readonly Uint8Array[]): Promise<void> | undefined {
    if (this.#framing === undefined) return Promise.reject(new Error("the connection closed"));
    const isShort = totalBytes(frames) <= COPIED_BYTES;
    const payloads = this.#framing.cut(frames, isShort);
    const hasRoom = this.#webSocket.bufferedAmount < BACKLOG_BYTES;
    if (!isShort || !hasRoom || this.#webSocket.readyState !== WebSocket.OPEN) {
      return this.#sendInPlace(payloads).catch((error: unknown) => {
        throw outOfMemory(error) ?? error;
      });
    }
    if (!this.#corked) this.#socket.cork();
    this.#corked = true;
    for (const payload of payloads) this.#webSocket.send(payload);
    this.#burst.sent();
    return undefined;
  }

  pause(): void {
    if (this.#framing !== undefined) this.#framing.paused = true;
  }

  resume(): void {
    if (this.#framing === undefined) return;
    this.#framing.paused = false;
    while (this.#backlogStart < this.#backlog.length && !this.#isPaused() && !this.#done) {
      this.#take(this.#backlog[this.#backlogStart++]!);
    }
    if (this.#backlogStart >= this.#backlog.length) [this.#backlog, this.#backlogStart] = [[], 0];
    if (this.#outcome !== undefined) this.#stop(this.#outcome);
    else if (!this.#isPaused()) this.#webSocket.resume();
  }

  close(): Promise<void> {
    this.#done = true;
    if (this.#webSocket.readyState === WebSocket.CLOSED) return Promise.resolve();
    return new Promise((resolve, reject) => {
      // The peer answers a close frame only after it has read everything before it.
      this.#webSocket.once("close", (code) =>
        CLEAN_CLOSE_CODES.includes(code) ? resolve() : reject(closeError(code)),
      );
      this.#webSocket.resume();
      this.#webSocket.close(CLOSE_NORMAL);
    });
  }

  abort(): void {
    this.#done = true;
    this.#backlog = [];
    this.#webSocket.terminate();
  }

  describe(): LinkDescription {
    return this.#description;
  }

  #isPaused(): boolean {
    return this.#framing?.paused ?? true;
  }

  #uncork(): void {
    if (this.#corked) this.#socket.uncork();
    this.#corked = false;
  }

  async #sendInPlace(payloads: readonly Uint8Array[]): Promise<void> {
    this.#uncork();
    let batch: Fragment[] = [];
    let batchBytes = 0;
    for (const payload of payloads) {
      let at = 0;
      do {
        const bytes = payload.subarray(at, (at += FRAGMENT_BYTES));
        batch.push({ bytes, fin: at >= payload.length });
        batchBytes += bytes.length;
        if (batchBytes < FRAGMENT_BYTES && batch.length < WRITE_FRAGMENTS) continue;
        await this.#write(batch);
        [batch, batchBytes] = [[], 0];
      } while (at < payload.length);
    }
    if (batch.length > 0) await this.#write(batch);
  }

  #write(batch: readonly Fragment[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#rejectWrite = reject;
      // The close event follows a failed write, and gives the better reason.
      const written = (error?: Error): void => {
        // A socket that was destroyed during the write calls back with no error.
        if (!error && !this.#socket.destroyed) resolve();
        else if (this.#webSocket.readyState === WebSocket.CLOSED) reject(error ?? closeError(1006));
      };
      this.#socket.cork();
      batch.forEach(({ bytes, fin }, index) => {
        this.#webSocket.send(bytes, { fin }, index === batch.length - 1 ? written : undefined);
      });
      this.#socket.uncork();
    });
  }

  #onMessage(payload: Buffer, isBinary: boolean): void {
    this.#completedInChunk = true;
    this.#payloadsInTurn++;
    if (this.#done) return;
    if (!isBinary) {
      const message = "The peer sent a text message, but Dask's WebSocket framing is binary.";
      this.#fail(new CommError("ERR_PROTOCOL", message));
    } else if (this.#isPaused() || this.#backlog.length > 0) {
      this.#backlog.push(payload);
      this.#webSocket.pause();
    } else {
      this.#take(payload);
    }
  }

  /** The library buffers a whole WebSocket message, so limits are checked as its bytes come in. */
  #onChunk(length: number): void {
    this.#burst.received();
    this.#bufferedBytes = this.#completedInChunk ? 0 : this.#bufferedBytes + length;
    this.#completedInChunk = false;
    if (this.#done) return;
    if (this.#isPaused() && this.#bufferedBytes > COPIED_BYTES) this.#webSocket.pause();
    if (this.#payloadsInTurn >= TURN_PAYLOADS) this.#yieldTurn();
    this.#receiver?.progress();
    if (this.#bufferedBytes <= FRAMING_SLACK) return;
    try {
      this.#receiver?.admit(
        1,
        this.#framing!.unannouncedBytes + this.#bufferedBytes - FRAMING_SLACK,
      );
    } catch (error) {
      this.#fail(error);
    }
  }

  #yieldTurn(): void {
    this.#payloadsInTurn = 0;
    this.#webSocket.pause();
    setImmediate(() => {
      if (!this.#isPaused()) this.#webSocket.resume();
    });
  }

  #take(payload: Buffer): void {
    try {
      // A payload that the program gets may be detached by the time that `push` returns.
      const { length } = payload;
      const used = this.#framing!.push(payload, length);
      if (this.#framing?.betweenMessages === true) noteLastPayload(used);
      if (used === length) return;
      if (this.#backlogStart > 0) this.#backlog[--this.#backlogStart] = payload.subarray(used);
      else this.#backlog.push(payload.subarray(used));
      this.#webSocket.pause();
    } catch (error) {
      this.#fail(error);
    }
  }

  #stop(outcome: { readonly error: unknown } | "ended"): void {
    this.#outcome ??= outcome;
    if (this.#framing === undefined) return;
    // What has arrived is delivered first; `resume` comes back here.
    if (this.#done || this.#backlog.length > 0) return;
    if (this.#outcome !== "ended") return this.#fail(this.#outcome.error);
    if (!this.#framing.betweenMessages) {
      return this.#fail(new Error("it ended in the middle of a message"));
    }
    this.#done = true;
    this.#receiver!.end();
  }

  #fail(error: unknown): void {
    this.abort();
    this.#receiver?.fail(error);
  }

  #explain(error: Error): unknown {
    const code = codeOf(error);
    if (
      code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH" ||
      code === "WS_ERR_UNSUPPORTED_DATA_PAYLOAD_LENGTH"
    ) {
      const message =
        `The peer is sending a WebSocket message over the limit of ${this.#cap} bytes. Raise ` +
        "ws.max-payload, or lower the peer's distributed.comm.websockets.shard.";
      return new CommError("ERR_MESSAGE_TOO_LARGE", message, { cause: error });
    }
    if (code?.startsWith("WS_ERR_") !== true) return error;
    const message = `The peer broke the WebSocket protocol: ${error.message}.`;
    return new CommError("ERR_PROTOCOL", message, { cause: error });
  }
}

interface Fragment {
  readonly bytes: Uint8Array;
  /** Whether this piece ends its WebSocket message. */
  readonly fin: boolean;
}

/** The library allocates inside the socket's data event, where a failure would end the process. */
function catchFailedAllocations(socket: Socket, fail: (error: CommError) => void): void {
  const emit = socket.emit.bind(socket);
  socket.emit = (event: string, ...values: unknown[]) => {
    try {
      return emit(event, ...values);
    } catch (error) {
      const shortage = outOfMemory(error);
      if (shortage === undefined) throw error;
      socket.destroy();
      fail(shortage);
      return true;
    }
  };
}

function outOfMemory(cause: unknown): CommError | undefined {
  if (!(cause instanceof RangeError && /allocat/i.test(cause.message))) return undefined;
  const message =
    "There is no memory left for a WebSocket message. Free some, or lower ws.shard at both ends.";
  return new CommError("ERR_OUT_OF_MEMORY", message, { cause });
}

function closeError(code: number): Error {
  if (code !== CLOSE_TOO_BIG) return new Error(`the WebSocket closed with code ${code}`);
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    "The peer, or a proxy before it, refused a WebSocket message as too large. Lower ws.shard.",
  );
}
