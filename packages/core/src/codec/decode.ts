import type { Frame } from "../contract.ts";
import { restoreBuffer } from "./buffers.ts";
import { restoreDeviceArray } from "./device.ts";
import type { HeapUse } from "./heap-use.ts";
import { EXACT_MARKER, receivedEnums, wireDepth } from "./markers.ts";
import { unpackMsgpack, type UnpackOptions } from "./msgpack.ts";
import { decodePayload } from "./payload.ts";
import { unpackPlain } from "./plain-unpack.ts";
import { type Decoding, isHostFrame, malformed, type Payload } from "./session.ts";

/**
 * Turns Dask frames into a message. The first frame is only borrowed; the message keeps the others.
 * Gives a promise when a payload needs one, as GPU data does. Messages hold no promises themselves.
 */
export function decodeMessage(frames: readonly Frame[], decoding: Decoding & HeapUse): unknown {
  const body = hostFrame(frames, 0);
  const plain = unpackPlain(body, decoding.session.config.limits.depth, decoding);
  if (plain !== undefined) return plain;
  const reviver = new Reviver(frames, decoding, undefined);
  const message = unpackMsgpack(body, reviver);
  if (reviver.payloads?.some((value) => value instanceof Promise) !== true) return message;

  const ownBody = Buffer.from(body);
  return Promise.all(reviver.payloads).then((settled) =>
    unpackMsgpack(ownBody, new Reviver(frames, decoding, settled)),
  );
}

/** Replaces one message's markers by their values. */
class Reviver implements UnpackOptions {
  readonly maxDepth: number;
  readonly exactIntegers: boolean;
  /** Not on a second reading, which replaces the first. */
  readonly partOf: HeapUse | undefined;
  /** The value of each payload met so far, in order. */
  payloads: unknown[] | undefined = undefined;
  readonly #frames: readonly Frame[];
  readonly #decoding: Decoding;
  /** On a second reading, the payloads of the first, now that all are ready. */
  readonly #settled: Iterator<unknown> | undefined;
  #claimed: boolean[] | undefined = undefined;

  constructor(
    frames: readonly Frame[],
    decoding: Decoding & HeapUse,
    settled: unknown[] | undefined,
  ) {
    this.maxDepth = wireDepth(decoding.session.config.limits.depth);
    this.exactIntegers = decoding.session.exactTypes;
    this.partOf = settled === undefined ? decoding : undefined;
    this.#frames = frames;
    this.#decoding = decoding;
    this.#settled = settled?.values();
  }

  revive(map: Record<string, unknown>): unknown {
    if (this.#decoding.session.exactTypes && EXACT_MARKER in map) return this.#exactValue(map);
    if (typeof map.__Serialized__ === "number") {
      return this.#payload("__Serialized__", map.__Serialized__);
    }
    if (typeof map.__Pickled__ === "number") return this.#payload("__Pickled__", map.__Pickled__);
    if ("__Set__" in map && Array.isArray(map["as-list"])) return new Set(map["as-list"]);
    if ("__Enum__" in map) receivedEnums.add(map);
    return map;
  }

  #exactValue(map: Record<string, unknown>): unknown {
    const { [EXACT_MARKER]: kind, frame, hex, entries } = map;
    if (typeof frame === "number") {
      if (kind === "DeviceArray") return this.#deviceArray(frame, map);
      this.#claim(frame, 1);
      return restoreBuffer(kind, hostFrame(this.#frames, frame));
    }
    if (kind === "BigInt" && typeof hex === "string" && /^-?[\da-f]+$/.test(hex)) {
      return hex.startsWith("-") ? -BigInt(`0x${hex.slice(1)}`) : BigInt(`0x${hex}`);
    }
    if (Array.isArray(entries) && entries.length % 2 === 0) {
      const pairs: [unknown, unknown][] = [];
      for (let at = 0; at < entries.length; at += 2) pairs.push([entries[at], entries[at + 1]]);
      if (kind === "Map") return new Map(pairs);
      if (kind === "Object" && pairs.every(([key]) => typeof key === "string")) {
        return Object.fromEntries(pairs as [string, unknown][]);
      }
    }
    throw malformed("it has a JavaScript type marker that this version does not know");
  }

  #payload(marker: Payload["marker"], index: number): unknown {
    if (this.#settled !== undefined) return this.#settled.next().value;
    this.#claim(index, 1);
    const header = unpackMsgpack(hostFrame(this.#frames, index), {
      maxDepth: this.maxDepth,
      partOf: this.partOf,
    }) as Record<string, unknown> | null;
    const count = header?.["num-sub-frames"];
    if (header === null || typeof count !== "number" || !Number.isInteger(count) || count < 0) {
      throw malformed("a payload's header does not count its frames");
    }
    this.#claim(index + 1, count);
    const frames = this.#frames.slice(index + 1, index + 1 + count);
    return this.#keep(decodePayload({ marker, header, frames }, this.#decoding));
  }

  #deviceArray(index: number, layout: Record<string, unknown>): unknown {
    if (this.#settled !== undefined) return this.#settled.next().value;
    this.#claim(index, 1);
    return this.#keep(restoreDeviceArray(this.#frames[index]!, layout, this.#decoding.session));
  }

  #keep(value: unknown): unknown {
    // Handled by the caller, unless a later part of the message turns out to be malformed.
    if (value instanceof Promise) value.catch(() => {});
    (this.payloads ??= []).push(value);
    return value;
  }

  /** No frame may serve twice: values would share memory, and a small message could expand hugely. */
  #claim(first: number, count: number): void {
    if (!Number.isInteger(first) || first < 1 || first + count > this.#frames.length) {
      throw malformed("a placeholder points at a frame that is not there");
    }
    const claimed = (this.#claimed ??= this.#frames.map(() => false));
    for (let index = first; index < first + count; index++) {
      if (claimed[index] === true) throw malformed("two placeholders share a frame");
      claimed[index] = true;
    }
  }
}

function hostFrame(frames: readonly Frame[], index: number): Uint8Array {
  const frame = frames[index];
  if (frame !== undefined && isHostFrame(frame)) return frame;
  throw malformed(`frame ${index} should hold msgpack in host memory`);
}
