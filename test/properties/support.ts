import fc from "fast-check";
import { decode, decodingOf, encode } from "../../packages/core/src/codec/message.ts";
import { defaultConfig } from "../support/default-config.ts";
import type { LinkReceiver } from "../../packages/core/src/contract.ts";
import { CommError } from "../../packages/core/src/errors.ts";
import { BufferPool } from "../../packages/core/src/memory/pool.ts";

const seed = Number(process.env.PROPERTY_SEED ?? 1);
const scale = Number(process.env.PROPERTY_SCALE ?? 1);

/** fast-check's options. PROPERTY_SEED and PROPERTY_SCALE explore beyond what CI runs. */
export const runs = (count: number) => ({ seed, numRuns: Math.ceil(count * scale) });

export const bytes = (maxLength: number) =>
  fc.uint8Array({ maxLength, size: "max" }).map((array) => Buffer.from(array));

/** Lengths on both sides of the thresholds at which the code changes its method. */
const filled = fc
  .tuple(
    fc.constantFrom(2048, 16_384, 24_576, 32_768, 65_536),
    fc.integer({ min: -40, max: 40 }),
    bytes(7),
  )
  .map(([length, offset, fill]) => Buffer.alloc(length + offset, Buffer.of(1, ...fill)));

export const buffer = fc.oneof({ arbitrary: bytes(40), weight: 4 }, filled);

/** A message's frames as a link sees them: any but the first may be empty. */
export const frames = fc
  .array(buffer, { minLength: 1, maxLength: 5 })
  .map(([first, ...rest]) => [Buffer.concat([Buffer.of(1), first]), ...rest]);

const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "binary", minLength: 30 }).map((rest) => `\ufeff${rest}`),
  fc.constantFrom("\ufeff", "__proto__", "constructor", "toJSON", "then", "length", "as-list"),
  fc.constantFrom("__Set__", "__Enum__", "__Serialized__", "__Pickled__", "entries"),
);

/** Any tree that may pass between commyard peers. */
export const message = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4, depthSize: "medium" },
    fc.oneof(
      fc.constant(null),
      fc.boolean(),
      fc.double(),
      fc.maxSafeInteger(),
      fc.integer(),
      fc.bigInt(),
      fc.bigInt(-9n, 9n),
      text,
    ),
    fc.oneof(
      buffer,
      fc.float64Array(),
      fc.int16Array(),
      fc.uint8Array(),
      fc.uint8ClampedArray(),
      fc.bigUint64Array(),
    ),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie("value")), { maxLength: 4 }).map((it) => Object.fromEntries(it)),
    fc.array(fc.tuple(tie("value"), tie("value")), { maxLength: 3 }).map((it) => new Map(it)),
    fc.array(tie("value"), { maxLength: 3 }).map((items) => new Set(items)),
  ),
})).value;

/** Edits that keep most of a valid input, so that a parser gets deep before it meets one. */
export const edits = fc.array(
  fc.record({
    kind: fc.constantFrom("set", "set", "set", "insert", "remove", "cut"),
    near: fc.oneof(fc.nat(64), fc.nat()),
    byte: fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)),
  }),
  { minLength: 1, maxLength: 3 },
);

export function edited(input: Uint8Array, changes: { kind: string; near: number; byte: number }[]) {
  let result = Buffer.from(input);
  for (const { kind, near, byte } of changes) {
    const at = near % (result.length + 1);
    const added = Buffer.from(kind === "set" || kind === "insert" ? [byte] : []);
    const rest = kind === "cut" ? result.length : kind === "insert" ? at : at + 1;
    result = Buffer.concat([result.subarray(0, at), added, result.subarray(rest)]);
  }
  return result;
}

/** Sizes to cut a stream into, used in a circle. */
export const chunkSizes = fc
  .array(fc.oneof(fc.integer({ min: 1, max: 24 }), fc.integer({ min: 1, max: 40_000 })), {
    minLength: 1,
    maxLength: 6,
  })
  .map((sizes) => [...sizes, 997]);

export function* chunksOf(stream: Uint8Array, sizes: number[]) {
  for (let at = 0, turn = 0; at < stream.length; turn++) {
    yield stream.subarray(at, (at += sizes[turn % sizes.length]));
  }
}

export const LIMIT_BYTES = 2 ** 20;

/** A codec with no comm round it. Frames come out in memory of their own, as a link hands them over. */
export function codecFor(dialect, overrides = {}) {
  const context = {
    dialect,
    headroom: 0,
    config: {
      ...defaultConfig,
      limits: { ...defaultConfig.limits, messageSize: 64 * LIMIT_BYTES },
    },
    scheme: "test",
    pool: BufferPool.shared(0),
    loadDeviceMemory: () => Promise.resolve(undefined),
    typePackages: [],
    link: { describe: () => ({ localLocation: "", peerLocation: "", transports: [] }) },
    peer: { compression: null, types: new Set<string>() },
    sentShapes: dialect.packs ? [] : undefined,
    receivedShapes: [],
    stagedBytes: 0,
    ...overrides,
  };
  return {
    context,
    framesOf: (value) => encode(value, context, false).frames,
    encode: (value) =>
      encode(value, context, false).frames.map((frame) => new Uint8Array(frame as Uint8Array)),
    decode: (parts) => decode(decodingOf(parts, context)),
  };
}

/** Keeps what a parser delivers, and fails the test if it allocates more than it had admitted. */
export class Recorder implements LinkReceiver {
  readonly messages: Buffer[][] = [];
  #admitted = 0;

  admit(frameCount: number, byteLength: number) {
    if (frameCount > 1000 || byteLength > LIMIT_BYTES) {
      throw new CommError("ERR_MESSAGE_TOO_LARGE", "over the test's limit");
    }
    this.#admitted = byteLength;
  }

  allocate(byteLength: number) {
    if (!((this.#admitted -= byteLength) >= 0)) throw new Error("it allocates before it admits");
    return Buffer.alloc(byteLength);
  }

  allocateDevice = (byteLength: number) => Promise.resolve(this.allocate(byteLength));
  message = (parts: readonly unknown[]) =>
    void this.messages.push(parts.map((part) => Buffer.from(part as Uint8Array)));
  lend() {}
  copied() {}
  progress() {}
  end() {}
  fail() {}
}

/** Bad input may be refused, but only with one of these codes. */
export async function mayRefuse(codes: string[], parse: () => unknown) {
  try {
    await parse();
  } catch (error) {
    if (!(error instanceof CommError) || !codes.includes(error.code)) throw error;
  }
}

export const WIRE_REFUSALS = ["ERR_PROTOCOL", "ERR_MESSAGE_TOO_LARGE"];
