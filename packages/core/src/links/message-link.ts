import { Duplex } from "node:stream";
import { isArrayBuffer, isUint8Array } from "node:util/types";
import type { Link, LinkDescription } from "../contract.ts";
import { CommError } from "../errors.ts";
import { streamLink } from "../stream/stream-link.ts";
import { type Deferred, deferred } from "../waits.ts";
import { Credits } from "./credits.ts";

/** One connection of a transport that delivers packets of bytes whole, in order and once each. */
export interface MessageTransport {
  /** Called at once. Report to `events` from now on, and `unref` what keeps the process alive. */
  open(events: MessageTransportEvents): void;
  /**
   * Sends a packet, which is now the transport's: it fills an ArrayBuffer of its own, which may be
   * transferred. No flow control is needed. A throw or a rejection ends the link.
   */
  send(packet: Uint8Array<ArrayBuffer>): unknown;
  /** Frees the connection. The peer must get what was sent, and then `end`. Called once. */
  close(): unknown;
  /** Asked until the link starts, and then remembered. */
  describe(): LinkDescription;
  /** The longest packet that the transport takes. 256 KiB unless given, and at least 16 bytes. */
  readonly packetBytes?: number;
}

export interface MessageTransportEvents {
  /** A packet came. It is now the link's, so its memory must not be reused. Never throws. */
  readonly receive: (packet: Uint8Array | ArrayBuffer) => void;
  /** The connection is gone, for the reason `error` if one is known. Never throws. */
  readonly end: (error?: unknown) => void;
}

/**
 * Makes a link of a transport that has messages of its own, such as a MessagePort. It cuts messages
 * into packets, and holds the sender back with credits. Both ends must use it.
 */
export function messageLink(transport: MessageTransport): Link {
  checkTransport(transport);
  const stream = new PacketStream(transport);
  const link = streamLink(stream, { describe: () => transport.describe() });
  transport.open({
    receive: (packet) => stream.receive(packet),
    end: (error) => stream.lose(error),
  });
  return link;
}

/** A packet's first byte. `credit` is followed by a byte count, as 32 bits in little-endian order. */
const KIND = { data: 1, credit: 2, end: 3, endReceived: 4 } as const;
/** How many bytes may be on their way, or unread, in each direction. */
const WINDOW_BYTES = 2 ** 21;
const DEFAULT_PACKET_BYTES = 2 ** 18;
const MIN_PACKET_BYTES = 16;

type Callback = (error?: Error | null) => void;

/** A byte stream over packets, with credit-based flow control. */
class PacketStream extends Duplex {
  readonly #transport: MessageTransport;
  readonly #payloadBytes: number;
  readonly #credits = new Credits(WINDOW_BYTES);
  #creditCame: Deferred<void> | undefined;
  #peerEnded = false;
  #onEndReceived: Callback | undefined;

  constructor(transport: MessageTransport) {
    super();
    this.#transport = transport;
    this.#payloadBytes = (transport.packetBytes ?? DEFAULT_PACKET_BYTES) - 1;
  }

  receive(packet: unknown): void {
    if (this.destroyed) return;
    const bytes = bytesOf(packet);
    const kind = bytes?.[0];
    if (kind === KIND.data && !this.#peerEnded) {
      const data = bytes!.subarray(1);
      if (!this.#credits.admit(data.length)) return this.#refuse("data for which it has no credit");
      this.#credits.take(data.length);
      if (this.push(data)) this.#grantCredit();
    } else if (kind === KIND.credit && bytes!.length === 5) {
      this.#credits.credit(bytes!.readUInt32LE(1));
      this.#creditCame?.resolve();
    } else if (kind === KIND.end && !this.#peerEnded) {
      this.#peerEnded = true;
      this.#send(Uint8Array.of(KIND.endReceived));
      this.push(null);
    } else if (kind === KIND.endReceived) {
      this.#onEndReceived?.();
      this.#onEndReceived = undefined;
    } else {
      this.#refuse("a packet that messageLink did not make");
    }
  }

  lose(cause: unknown): void {
    // Destroying a stream drops what it has buffered, its end too, so both are handed on first.
    while (!this.destroyed && this.read() !== null);
    if (this.#peerEnded && !this.destroyed && !this.readableEnded) this.emit("end");
    this.destroy(cause instanceof Error ? cause : undefined);
  }

  override _read(): void {
    this.#grantCredit();
  }

  override _write(chunk: Uint8Array, _encoding: string, done: Callback): void {
    this.#sendData(chunk).then(() => done(), done);
  }

  /** The receipt shows that everything has left this side, so that its process may exit. */
  override _final(done: Callback): void {
    this.#onEndReceived = done;
    this.#send(Uint8Array.of(KIND.end));
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.#creditCame?.resolve();
    done(error);
    // Nobody is left to hear that the transport failed to close.
    attempt(
      () => this.#transport.close(),
      () => {},
    );
  }

  async #sendData(chunk: Uint8Array): Promise<void> {
    for (let sent = 0; sent < chunk.length && !this.destroyed;) {
      const length = Math.min(chunk.length - sent, this.#payloadBytes, this.#credits.available);
      if (length === 0) {
        await (this.#creditCame = deferred()).promise;
        continue;
      }
      const packet = new Uint8Array(1 + length);
      packet[0] = KIND.data;
      packet.set(chunk.subarray(sent, (sent += length)), 1);
      this.#credits.spend(length);
      this.#send(packet);
    }
  }

  #grantCredit(): void {
    if (!this.#credits.isGrantDue) return;
    const packet = Uint8Array.of(KIND.credit, 0, 0, 0, 0);
    new DataView(packet.buffer).setUint32(1, this.#credits.grant(), true);
    this.#send(packet);
  }

  #send(packet: Uint8Array<ArrayBuffer>): void {
    if (this.destroyed) return;
    attempt(
      () => this.#transport.send(packet),
      (error) => this.lose(error),
    );
  }

  #refuse(what: string): void {
    const message = `The peer sent ${what}. Both ends must use messageLink, on a transport that carries nothing else.`;
    this.destroy(new CommError("ERR_PROTOCOL", message));
  }
}

/** Calls a plugin's function, which may fail by throwing or by rejecting. */
function attempt(call: () => unknown, onError: (error: unknown) => void): void {
  try {
    const result = call();
    if (result !== undefined) Promise.resolve(result).catch(onError);
  } catch (error) {
    onError(error);
  }
}

function bytesOf(packet: unknown): Buffer | undefined {
  if (isArrayBuffer(packet)) return Buffer.from(packet);
  if (isUint8Array(packet)) return Buffer.from(packet.buffer, packet.byteOffset, packet.length);
  return undefined;
}

function checkTransport(transport: MessageTransport): void {
  const missing = (["open", "send", "close", "describe"] as const).find(
    (name) => typeof transport?.[name] !== "function",
  );
  const { packetBytes = DEFAULT_PACKET_BYTES } = transport ?? {};
  if (missing === undefined && Number.isInteger(packetBytes) && packetBytes >= MIN_PACKET_BYTES) {
    return;
  }
  const need =
    missing === undefined
      ? `packetBytes to be a whole number from ${MIN_PACKET_BYTES} up`
      : `a transport with the function ${missing}`;
  throw new CommError("ERR_BAD_ARGUMENT", `messageLink() needs ${need}.`);
}
