import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { connect, type ConfigOptions } from "@commyard/core";
import { expect, test } from "vitest";
import { repositoryRoot } from "../support/deps.ts";
import { testPython } from "../support/python.ts";
import { testInterop } from "./interop.ts";

const { cluster, python } = testInterop({ protocol: "tcp" });

test("the example hands a Float32Array to Python and prints the result", async () => {
  const run = (program: string, script: string) =>
    promisify(execFile)(
      program,
      [join(repositoryRoot, "examples/dask", script), cluster().schedulerFile],
      {
        env: { ...process.env, FORCE_COLOR: "0" },
      },
    );
  const [node] = await Promise.all([
    run(process.execPath, "tensor.mjs"),
    run(testPython(), "compute.py"),
  ]);
  expect(node.stdout).toBe("Float32Array(4) [ 1, 4, 9, 16 ]\n");
});

/** A comm whose other end is `peer` in Python, with `compression` agreed on even within one host. */
async function commToPython(config: ConfigOptions = {}) {
  const address = await python().run(
    `
    from distributed.comm.tcp import TCP
    TCP.handshake_info = lambda *_: {"compression": name, "pickle-protocol": 5}
    peers = asyncio.Queue()
    listener = await listen("tcp://127.0.0.1:0", peers.put)
    listener.contact_address`,
    { name: config.compression ?? null },
  );
  const comm = await connect(address, { config });
  await python().run("peer = await peers.get()");
  return comm;
}

test("NumPy's layouts and dtypes arrive in C order, and go back equal", async () => {
  await using comm = await commToPython({ shard: 20 });
  await python().run(`
    cube = np.arange(24).reshape(2, 3, 4)
    sent = [
        np.asfortranarray(cube.astype("f4")),
        np.broadcast_to(np.arange(3, dtype="i2")[:, None], (2, 3, 2)),
        np.broadcast_to(cube[0].T, (2, 4, 3)),
        cube.transpose(1, 0, 2), cube.astype(">f8"), cube.astype(">c8"), cube.astype("f2"),
        cube > 5, cube.astype("M8[ms]"), cube.astype(">U2"), cube.astype("S2"), np.empty((3, 0)),
        np.array(2**64 - 1, "u8"), np.zeros(2, [("a", "i4")]), np.array([1, "a"], object),
    ]
    await peer.write([to_serialize(x) for x in sent])`);
  const arrays = await comm.read<{ data: unknown }[]>();
  expect(arrays[0].data).toEqual(Float32Array.from({ length: 24 }, (_, index) => index));
  expect(arrays[1].data).toEqual(Int16Array.of(0, 0, 1, 1, 2, 2, 0, 0, 1, 1, 2, 2));
  await comm.write(arrays);
  const equal = await python().run(
    "[np.array_equal(a, b) for a, b in zip(sent, await peer.read())]",
  );
  expect(equal).toEqual(arrays.map(() => true));
});

test("tuple keys, sets, 64-bit integers and pickles survive a trip through Node", async () => {
  await using comm = await commToPython();
  await python().run(`
    from fractions import Fraction
    from distributed.protocol.serialize import ToPickle
    plain = {("x", 0): {1, 2}, "big": 2**63 + 1, "size": 2**40, "bytes": b"ab"}
    await peer.write([plain, to_serialize(Fraction(1, 3)), ToPickle(Fraction(1, 4))])`);
  await comm.write(await comm.read());
  expect(await python().run("await peer.read() == (plain, Fraction(1, 3), Fraction(1, 4))")).toBe(
    true,
  );
});

test.for(["lz4", "snappy", "zlib", "zstd"] as const)(
  "%s frames go both ways",
  async (compression) => {
    await using comm = await commToPython({ compression, shard: "1MiB" });
    const x = Float32Array.from({ length: 800_000 }, (_, index) => index % 7);
    await comm.write(x);
    // Before Node 22.15, zstd is read but not offered, so Python is made to send it all the same.
    const [agreed, written] = await python().run(`
    x = await peer.read()
    agreed, peer.handshake_options["compression"] = peer.handshake_options["compression"], name
    [agreed, await peer.write(to_serialize(x))]`);
    expect(agreed).toBe(
      compression === "zstd" && !("zstdCompressSync" in zlib) ? null : compression,
    );
    expect(written).toBeLessThan(x.byteLength / 4);
    const echoed = await comm.read<Float32Array>();
    expect(Buffer.from(echoed.buffer, 0, echoed.byteLength).equals(Buffer.from(x.buffer))).toBe(
      true,
    );
  },
);
