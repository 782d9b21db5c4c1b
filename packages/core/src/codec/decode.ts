import type { Frame } from "../contract.ts";
import { EXACT_MARKER, receivedEnums, wireDepth } from "./markers.ts";
import { unpackMsgpack } from "./msgpack.ts";
import { decodePayload } from "./payload.ts";
import { type Decoding, isHostFrame, malformed, type Payload } from "./session.ts";

/**
 * Turns Dask frames into a message. The first frame is only borrowed; the message keeps the others.
 * Gives a promise when a payload needs one, as GPU data does. Messages hold no promises themselves.
 */
export function decodeMessage(frames: readonly Frame[], decoding: Decoding): unknown {
  const body = hostFrame(frames, 0);
  if (frames.length === 1) return decodeBody(body, decoding, noPayload);

  const values: unknown[] = [];
  const claimed = new Uint8Array(frames.length);
  const message = decodeBody(body, decoding, (marker, index) => {
    const value = decodePayload(claimPayload(marker, index, frames, claimed, decoding), decoding);
    // Handled below, unless a later part of the message turns out to be malformed.
    if (value instanceof Promise) value.catch(() => {});
    values.push(value);
    return value;
  });
  if (!values.some((value) => value instanceof Promise)) return message;

  const ownBody = Buffer.from(body);
  return Promise.all(values).then((settled) => {
    let next = 0;
    return decodeBody(ownBody, decoding, () => settled[next++]);
  });
}

type PayloadReader = (marker: Payload["marker"], index: number) => unknown;

function noPayload(): never {
  throw malformed("a placeholder points at a frame that is not there");
}

function decodeBody(body: Uint8Array, { session }: Decoding, readPayload: PayloadReader): unknown {
  return unpackMsgpack(body, {
    maxDepth: wireDepth(session.config.limits.depth),
    exactIntegers: session.exactTypes,
    revive: (map) => revive(map, session.exactTypes, readPayload),
  });
}

function revive(map: Record<string, unknown>, exact: boolean, readPayload: PayloadReader): unknown {
  if (typeof map.__Serialized__ === "number") {
    return readPayload("__Serialized__", map.__Serialized__);
  }
  if (typeof map.__Pickled__ === "number") return readPayload("__Pickled__", map.__Pickled__);
  if ("__Set__" in map && Array.isArray(map["as-list"])) return new Set(map["as-list"]);
  if (exact && EXACT_MARKER in map) return reviveExact(map);
  if ("__Enum__" in map) receivedEnums.add(map);
  return map;
}

function reviveExact({ [EXACT_MARKER]: kind, hex, entries }: Record<string, unknown>): unknown {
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

/** No frame may serve twice: values would share memory, and a small message could expand hugely. */
function claimPayload(
  marker: Payload["marker"],
  index: number,
  frames: readonly Frame[],
  claimed: Uint8Array,
  { session }: Decoding,
): Payload {
  if (!Number.isInteger(index) || index < 1 || index >= frames.length) noPayload();
  const header = unpackMsgpack(hostFrame(frames, index), {
    maxDepth: wireDepth(session.config.limits.depth),
  }) as Record<string, unknown> | null;
  const count = header?.["num-sub-frames"];
  if (header === null || typeof count !== "number" || !Number.isInteger(count) || count < 0) {
    throw malformed("a payload's header does not count its frames");
  }
  const end = index + 1 + count;
  if (end > frames.length) noPayload();
  for (let at = index; at < end; at++) {
    if (claimed[at] === 1) throw malformed("two placeholders share a frame");
    claimed[at] = 1;
  }
  return { marker, header, frames: frames.slice(index + 1, end) };
}

function hostFrame(frames: readonly Frame[], index: number): Uint8Array {
  const frame = frames[index];
  if (frame !== undefined && isHostFrame(frame)) return frame;
  throw malformed(`frame ${index} should hold msgpack in host memory`);
}
