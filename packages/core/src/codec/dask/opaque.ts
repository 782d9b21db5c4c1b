import { CommError, quote } from "../../errors.ts";
import { asBuffer, isHostFrame } from "../../memory/frames.ts";
import { lendThrough } from "../../memory/release.ts";
import { claimBytes } from "../claims.ts";
import type { CodecContext, Decoding, Payload } from "../context.ts";
import { charge, type HeapBudget, newHeapBudget } from "../heap-budget.ts";
import { decodingOf } from "../message.ts";
import { opaqueReader } from "../opaque-reader.ts";
import { decodeArrow } from "./arrow.ts";
import { decodeNDArray } from "./ndarray.ts";
import type { Budget, Host } from "./reader/host.ts";
import type { ReadOptions } from "./reader/values.ts";
import { isPacked } from "./shards.ts";

const PAYLOAD = Symbol.for("commyard.opaque-payload.v1");
/** The comm that it came from, whose limits hold for its contents too. */
const CONTEXT = Symbol.for("commyard.opaque-context.v1");
const MAX_ERROR_BYTES = 64 * 1024;

/** A Python value as it came, such as a pickle. It can be sent on, and is never evaluated. */
export class Opaque {
  /** Dask's name for how it is encoded, such as `pickle`. */
  readonly serializer: string;
  /** Only where Python could not serialize the value at all: its reason. */
  declare readonly error?: string;
  #typeName: string | undefined;

  /** Only the codec makes these, and `context` is its own. */
  constructor(payload: Payload, context?: object) {
    const { serializer } = payload.header;
    this.serializer = typeof serializer === "string" ? serializer : "pickle";
    const [text] = payload.frames;
    if (serializer === "error" && text !== undefined && isHostFrame(text)) {
      this.error = asBuffer(text).toString("utf8", 0, MAX_ERROR_BYTES);
    }
    Object.defineProperty(this, PAYLOAD, { value: payload });
    Object.defineProperty(this, CONTEXT, { value: context });
    lendThrough(this, payload.frames);
  }

  /** Holds for values made by any installed copy of core. */
  static [Symbol.hasInstance](value: unknown): value is Opaque {
    return typeof value === "object" && value !== null && PAYLOAD in value;
  }

  /** Its Python class, such as `numpy.int64` or `fractions.Fraction`, or else `unknown`. */
  get typeName(): string {
    return (this.#typeName ??= typeNameOf(this));
  }

  /**
   * Reads it as data, into a copy. Nothing that it names is imported or called. Throws
   * `ERR_UNDECODABLE` if it holds a type that only Python can read.
   */
  decode<Value = unknown>(): Value {
    return decodeOpaque(this, {}) as Value;
  }
}

export function payloadOf(value: Opaque): Payload {
  return (value as unknown as { [PAYLOAD]: Payload })[PAYLOAD];
}

export function decodeOpaque(value: Opaque, options: ReadOptions): unknown {
  const context = (value as unknown as { [CONTEXT]: CodecContext })[CONTEXT];
  const host = hostOf(decodingOf([], context));
  const frames = readableFrames(value, host);
  try {
    return opaqueReader().readPayload(payloadOf(value).header, frames, host, options);
  } catch (cause) {
    if (cause instanceof CommError && cause.code !== "ERR_PROTOCOL") throw cause;
    throw undecodable("its parts do not fit together", { cause });
  }
}

/** What a pickle says, as `PickleNode`s and plain values. */
export function parsePickle(pickle: Opaque | Uint8Array): unknown {
  const budget = budgetOf(newHeapBudget());
  if (!(pickle instanceof Opaque)) return opaqueReader().parsePayload({}, [pickle], budget);
  return opaqueReader().parsePayload(
    payloadOf(pickle).header,
    readableFrames(pickle, budget),
    budget,
  );
}

function typeNameOf(value: Opaque): string {
  const { type } = payloadOf(value).header;
  if (typeof type === "string") return type;
  try {
    return value.serializer === "pickle"
      ? opaqueReader().typeNameOf(parsePickle(value))
      : "unknown";
  } catch {
    return "unknown";
  }
}

function readableFrames(value: Opaque, budget: Budget): readonly Uint8Array[] {
  const payload = payloadOf(value);
  if (value.error !== undefined) throw budget.undecodable(`Python sent only ${quote(value.error)}`);
  if (isPacked(payload)) throw budget.undecodable("its compression is unknown here");
  if (!payload.frames.every(isHostFrame)) throw budget.undecodable("it is in GPU memory");
  return payload.frames;
}

function undecodable(why: string, options?: ErrorOptions): CommError {
  const message = `Cannot decode the Python value: ${why}. It can still be sent on as it is.`;
  return new CommError("ERR_UNDECODABLE", message, options);
}

function budgetOf(heap: HeapBudget): Budget {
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

function hostOf(decoding: Decoding): Host {
  function allocate(byteLength: number): Buffer {
    claimBytes(byteLength, decoding);
    return Buffer.allocUnsafeSlow(byteLength);
  }
  return {
    ...budgetOf(decoding.heap),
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
