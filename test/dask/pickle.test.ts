import { type Comm, CommError, connect, listen, Opaque, release } from "@commyard/core";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startPython } from "../support/python.ts";

/** Rounds of 100 pickles. `COMMYARD_TEST_FUZZ_ROUNDS=5000` is a long run. */
const numRuns = Number(process.env.COMMYARD_TEST_FUZZ_ROUNDS ?? 30);
const limits = { depth: 20, messageSize: "8MiB" };

const SAMPLES: [expression: string, typeName: string, value: unknown][] = [
  [
    "[None, True, 255, -2**31, 2**53, -2**70, 0.5, 'é' * 200, b'b', bytearray(b'a')]",
    "list",
    [
      null,
      true,
      255,
      -(2 ** 31),
      2n ** 53n,
      -(2n ** 70n),
      0.5,
      "é".repeat(200),
      Buffer.from("b"),
      Buffer.from("a"),
    ],
  ],
  [
    "{'__proto__': {(1,): frozenset([2])}}",
    "dict",
    { ["__proto__"]: new Map([[[1], new Set([2])]]) },
  ],
  [
    "collections.OrderedDict(a=collections.deque([1j]))",
    "collections.OrderedDict",
    { a: [{ real: 0, imag: 1 }] },
  ],
  [
    "(datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC), datetime.timedelta(0, 1))",
    "tuple",
    [new Date("2020-01-01"), 1000],
  ],
  ["np.float32(1.5)", "numpy.float32", 1.5],
  [
    "np.datetime64('2020-01-01T00:00:00.5', 'ns')",
    "numpy.datetime64",
    new Date("2020-01-01T00:00:00.5Z"),
  ],
  [
    "np.arange(8, dtype='>i2').reshape(2, 2, 2).transpose(1, 0, 2)",
    "numpy.ndarray",
    { data: Int16Array.of(0, 1, 4, 5, 2, 3, 6, 7), shape: [2, 2, 2], dtype: "<i2" },
  ],
  [
    "np.array([[(1, 'a'), (2, 'b')]] * 2, [('n', 'u1'), ('s', 'U1')]).T",
    "numpy.ndarray",
    {
      n: { data: Uint8Array.of(1, 1, 2, 2), shape: [2, 2], dtype: "|u1" },
      s: { data: Uint32Array.of(97, 97, 98, 98), shape: [2, 2], dtype: "<U1" },
    },
  ],
  [
    "np.ma.array([1.0], mask=[1])",
    "numpy.ma.MaskedArray",
    { data: Float64Array.of(1), mask: { data: Uint8Array.of(1), shape: [1], dtype: "|b1" } },
  ],
  ["np.array([[1], ['a']], object)", "numpy.ndarray", [[1], ["a"]]],
  ["np.linalg.slogdet(np.eye(1))", "numpy.linalg._linalg.SlogdetResult", { sign: 1, logabsdet: 0 }],
];

let comm: Comm;
let corpus: Buffer[];
let pickleOf: (expression: string, protocol?: number) => Promise<Buffer>;
const python = startPython();

beforeAll(async () => {
  await python.run("import collections, datetime, os, pickle, numpy as np");
  pickleOf = async (expression, protocol = 5) =>
    Buffer.from(await python.run(`pickle.dumps(${expression}, ${protocol}).hex()`), "hex");
  corpus = [];
  for (const [expression] of SAMPLES)
    corpus.push(await pickleOf(expression, 4), await pickleOf(expression));
  const listener = await listen("inproc://", async (peer) => {
    for await (const message of peer) await peer.write(message);
  });
  comm = await connect(listener.contactAddress, { config: { limits } });
  await listener.close();
});
afterAll(() => Promise.all([comm?.close(), python.stop()]));

/** The pickles as a comm with those limits hands them up. */
async function received(...pickles: Uint8Array[]): Promise<Opaque[]> {
  const header = { serializer: "pickle", writeable: [] };
  await comm.write(
    pickles.map((pickle) => new Opaque({ marker: "__Serialized__", header, frames: [pickle] })),
  );
  return comm.read<Opaque[]>();
}

const failureOf = (opaque: Opaque) => {
  try {
    return void opaque.decode();
  } catch (error) {
    return error as CommError;
  }
};

test.each(SAMPLES.map((sample, index) => [...sample, index] as const))(
  "%s is named and read under both protocols, and again",
  async (_expression, typeName, value, index) => {
    for (const opaque of await received(corpus[2 * index], corpus[2 * index + 1])) {
      expect([opaque.typeName, opaque.decode(), opaque.decode()]).toEqual([typeName, value, value]);
    }
  },
);

test("a pickle that names a function is refused by that name", async () => {
  const [opaque] = await received(
    await pickleOf("type('Call', (), {'__reduce__': lambda _: (os.getcwd, ())})()"),
  );
  expect(failureOf(opaque)).toMatchObject({
    code: "ERR_UNDECODABLE",
    message: expect.stringContaining("posix.getcwd"),
  });
});

test("what a pickle shares is built once, and a cycle is refused", async () => {
  const [shared, cyclic] = await received(
    await pickleOf("__import__('functools').reduce(lambda half, _: [half] * 100, range(15), [])"),
    await pickleOf("[ring := [], ring.append(ring)]"),
  );
  const [first, second] = shared.decode<unknown[]>();
  expect(first === second).toBe(true);
  expect(failureOf(cyclic)?.message).toContain("contains itself");
});

test.each([
  ["depth", "__import__('functools').reduce(lambda inner, _: [inner], range(20), [])"],
  [
    "depth, through shared parts",
    "list(__import__('itertools').accumulate(range(21), lambda inner, _: [inner]))",
  ],
  [
    "size",
    "[kind() for kind in [type('Same', (), {'__reduce__': lambda _, parts=np.ones(2**17).__reduce__(): parts})] * 9]",
  ],
])("the comm's limit of %s holds", async (_limit, expression) => {
  const [opaque] = await received(await pickleOf(expression, 4));
  expect(failureOf(opaque)?.code).toBe("ERR_MESSAGE_TOO_LARGE");
});

test("a decoded value outlives the release of its Opaque", async () => {
  const [opaque] = await received(await pickleOf("[np.ones(2**17), b'x' * 2**20]"));
  const [numbers, bytes] = opaque.decode<[Float64Array, Buffer]>();
  release(opaque);
  expect([numbers.at(-1), bytes.at(-1)]).toEqual([1, 120]);
});

test(
  "damaged pickles give a value or a coded error, and change nothing else",
  { timeout: 60_000 + 1000 * numRuns },
  async () => {
    const edit = fc.tuple(fc.constantFrom("set", "cut", "graft"), fc.nat(), fc.nat(), fc.nat(255));
    const damaged = fc
      .tuple(fc.nat(), fc.array(edit, { minLength: 1, maxLength: 3 }))
      .map(([pick, edits]) =>
        edits.reduce(
          (bytes, [kind, place, other, byte]) => {
            const at = place % (bytes.length + 1);
            const donor = corpus[other % corpus.length];
            const added = {
              set: Buffer.of(byte),
              cut: Buffer.of(),
              graft: donor.subarray(other % donor.length).subarray(0, byte),
            }[kind];
            const removed = { set: 1, cut: byte % 16, graft: 0 }[kind];
            return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
          },
          corpus[pick % corpus.length],
        ),
      );
    const outcomes = new Set<string>();
    const property = fc.asyncProperty(
      fc.array(damaged, { minLength: 100, maxLength: 100 }),
      async (pickles) => {
        for (const opaque of await received(...pickles)) {
          const failure = failureOf(opaque);
          // A fault in the reader would show as the cause.
          if (failure?.cause instanceof TypeError || typeof opaque.typeName !== "string")
            throw failure;
          outcomes.add(
            failure === undefined
              ? "value"
              : failure instanceof CommError
                ? failure.code
                : String(failure),
          );
        }
      },
    );
    await fc.assert(property, { numRuns, endOnFailure: true });
    outcomes.delete("ERR_MESSAGE_TOO_LARGE");
    expect(outcomes).toEqual(new Set(["value", "ERR_UNDECODABLE"]));
    expect(Object.keys(Object.prototype)).toEqual([]);
  },
);
