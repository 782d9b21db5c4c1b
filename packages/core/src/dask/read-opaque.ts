// Reads an Opaque's payload, for a program that asks.
import { charge, newHeapBudget } from "../codec/heap-budget.ts";
import { type Allowance, claimBytes, type CodecContext } from "../codec/message.ts";
import { CommError, quote } from "../errors.ts";
import { asBuffer, isHostFrame } from "../memory/frames.ts";
import { decodeArrow } from "./arrow.ts";
import { decodeNDArray } from "./ndarray.ts";
import type { Payload } from "./payload.ts";
import type { Budget, Host } from "./pickle/host.ts";
import { classNameOf, parsePayload, readPayload } from "./pickle/index.ts";
import type { PickleOptions } from "./pickle/values.ts";

type Contents = Pick<Payload, "header" | "frames">;

export function decodePayload(
  payload: Payload,
  context: CodecContext,
  options: PickleOptions,
): unknown {
  const frames = readableFrames(payload);
  try {
    return readPayload(payload.header, frames, hostOf({ context, byteLength: 0 }), options);
  } catch (cause) {
    if (cause instanceof CommError && cause.code !== "ERR_PROTOCOL") throw cause;
    throw undecodable("its parts do not fit together", { cause });
  }
}

export function parseNodes(payload: Contents): unknown {
  return parsePayload(payload.header, readableFrames(payload), newBudget());
}

export function typeNameOf(payload: Payload): string {
  const { type, serializer = "pickle" } = payload.header;
  if (typeof type === "string") return type;
  try {
    return serializer === "pickle" ? classNameOf(parseNodes(payload)) : "unknown";
  } catch {
    return "unknown";
  }
}

function readableFrames({ header, frames }: Contents): readonly Uint8Array[] {
  if (!frames.every(isHostFrame)) throw undecodable("it is in GPU memory");
  if (header.serializer === "error" && frames[0] !== undefined) {
    throw undecodable(`Python sent only ${quote(asBuffer(frames[0]).toString("utf8", 0, 1024))}`);
  }
  if (isCompressed({ header })) throw undecodable("its compression is unknown here");
  return frames;
}

/** Whether the frames are still as they were on the wire, in a compression unknown here. */
export function isCompressed({ header }: Pick<Payload, "header">): boolean {
  return Array.isArray(header.compression) && header.compression.some(Boolean);
}

function undecodable(why: string, options?: ErrorOptions): CommError {
  const message = `Cannot decode the Python value: ${why}. It can still be sent on as it is.`;
  return new CommError("ERR_UNDECODABLE", message, options);
}

function newBudget(): Budget {
  const heap = newHeapBudget();
  return {
    takeHeap: (bytes) => charge(heap, bytes),
    undecodable,
    tooLarge: (what) =>
      new CommError(
        "ERR_MESSAGE_TOO_LARGE",
        `The Python value has ${what}. Have it use arrays, or send it in parts.`,
      ),
  };
}

function hostOf(decoding: Allowance): Host {
  function allocate(byteLength: number): Buffer {
    claimBytes(byteLength, decoding);
    return Buffer.allocUnsafeSlow(byteLength);
  }
  return {
    ...newBudget(),
    maxDepth: decoding.context.config.limits.depth,
    allocate,
    array(subHeader, bytes) {
      // The copy is aligned, and is not the Opaque's own memory, which `release` may take.
      const copy = allocate(bytes.length);
      copy.set(bytes);
      const array = decodeNDArray(subHeader, copy, decoding);
      if (array !== undefined) return array;
      throw undecodable("an array has a dtype that only Python can read");
    },
    arrow: (typeName, stream) => decodeArrow(typeName, stream, decoding.context),
  };
}
