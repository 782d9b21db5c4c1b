// What a released and a current peer say to each other. Each runs its own copy of this file.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { connect, listen, release } from "@commyard/core";

const MIB = 2 ** 20;
const INTEGERS = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array];
const ARRAYS = [
  ...INTEGERS,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

/** The period is a prime, so that no shift by a power of two goes unseen. It compresses well. */
const PERIOD = Buffer.from(Array.from({ length: 251 }, (_, index) => index % 120));
const bytes = (length) => Buffer.alloc(length, PERIOD);
const arrayBuffer = (length) => new Uint8Array(bytes(length)).buffer;
const range = (length, item) => Array.from({ length }, (_, index) => item(index));

/** Every kind of value that the release can send, at sizes on both sides of its thresholds. */
const VALUES = {
  constants: [null, true, false],
  numbers: [0, -0, 1, -33, 255, 65_536, 2 ** 32, -(2 ** 53) + 1, 2 ** 60, 0.1, NaN, -Infinity],
  bigints: [0n, -1n, 2n ** 53n, -(2n ** 63n), 2n ** 64n - 1n],
  text: ["", "ascii", "naïve ☃ 🦀", "\uFEFF\0", "x".repeat(70_000), "é".repeat(70_000)],
  "a bare number": 7,
  "a bare array": Float32Array.of(1, 2),
  objects: [{}, { constructor: 1, "": 2 }, Object.fromEntries(range(20, (at) => [`k${at}`, at]))],
  nested: { a: [[], [{ b: [new Set([1, "two"])] }]] },
  collections: [new Map(), new Set(), new Map([["a", 1n]]), new Map([[1, Int8Array.of(1)]])],
  ...Object.fromEntries(
    [0, 8, 4096, 16_384, 16_392, 70_000].map((length) => [
      `buffers of ${length} bytes`,
      [
        ...ARRAYS.map((Type) => new Type(arrayBuffer(length))),
        bytes(length),
        arrayBuffer(length),
        new DataView(arrayBuffer(length)),
      ],
    ]),
  ),
  "a view into a buffer": new Int16Array(arrayBuffer(64), 6, 5),
  ndarrays: [
    { data: new Float32Array(arrayBuffer(24)), shape: [2, 3], dtype: "<f4" },
    { data: new BigInt64Array(arrayBuffer(80_000)), shape: [100, 100], dtype: "<i8" },
  ],
  "many frames": range(300, (index) => new Uint16Array(arrayBuffer(2 * index))),
  "large frames": { bytes: bytes(9 * MIB + 1), floats: new Float64Array(arrayBuffer(MIB)) },
};

/** More than any window or queue holds. */
const STREAM = range(300, (index) => ({ index, data: bytes(index % 10 === 0 ? 40_000 : index) }));

async function say(comm) {
  for (const value of Object.values(VALUES)) await comm.write(value);
  await Promise.all(STREAM.map((message) => comm.write(message)));
}

async function hear(comm) {
  for (const [name, value] of [...Object.entries(VALUES), ...STREAM.entries()]) {
    const message = await comm.read();
    assert.ok(isDeepStrictEqual(message, value), `"${name}" arrived changed`);
    release(message);
  }
}

/** Both ends say everything at once. One then closes behind a last write, and the other sees it. */
async function converse(comm, { closes }) {
  await Promise.all([say(comm), hear(comm)]);
  const { info } = comm;
  if (closes) {
    await comm.write({ last: bytes(MIB) });
  } else {
    const rest = [];
    for await (const message of comm) rest.push(message);
    assert.ok(isDeepStrictEqual(rest, [{ last: bytes(MIB) }]), "the last message was lost");
  }
  await comm.close();
  return { peer: info.peer, details: info.details };
}

let accepted;

/** Listens for one comm. `answer` then talks on it. */
export async function open(address, config) {
  let accept;
  const comm = new Promise((resolve) => (accept = resolve));
  const listener = await listen(address, accept, { config });
  accepted = comm.finally(() => listener.close());
  return listener.contactAddress;
}

export const answer = async () => converse(await accepted, { closes: false });

export const call = async (address, config) =>
  converse(await connect(address, { config }), { closes: true });
