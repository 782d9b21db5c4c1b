// What every protocol must do with real Python peers.
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Comm, createRegistry } from "@commyard/core";
import { connectClient } from "@commyard/dask";
import { serve } from "@commyard/rpc";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type DaskCluster, startDaskCluster } from "../support/dask-cluster.ts";
import { repositoryRoot } from "../support/deps.ts";
import { type PythonOptions, type PythonSession, startPython } from "../support/python.ts";

export interface Interop extends PythonOptions {
  /** As Python spells it. Node reads the same `env`, so both follow Dask's own settings. */
  protocol: string;
  /** Where Node's name for that wire differs. */
  scheme?: string;
  /** Checks what Node's side of a comm runs on. */
  expectInfo?: (info: Comm["info"]) => void;
}

const PEER = `
  import asyncio, hashlib
  import numpy as np
  from distributed import Client, Security, Variable, rpc
  from distributed.comm import CommClosedError, connect, listen
  from distributed.protocol import to_serialize

  dialling = Security().get_connection_args("client")
  listening = Security().get_listen_args("scheduler")

  async def describe_and_echo(comm):
      try:
          while (message := await comm.read()) != "close":
              x = message["x"]
              digest = hashlib.sha1(x.tobytes()).hexdigest()
              await comm.write({"x": to_serialize(x), "dtype": x.dtype.name, "sha1": digest})
          await comm.write("last words")
          await comm.close()
      except CommClosedError:
          pass
      finished.put_nowait(True)

  finished = asyncio.Queue()
`;

const sha1 = (array: ArrayBufferView) =>
  createHash("sha1").update(new Uint8Array(array.buffer)).digest("hex");

export function testInterop({ protocol, scheme = protocol, expectInfo, ...options }: Interop) {
  const env = { ...process.env, ...options.env };
  const registry = createRegistry({ env });
  const forNode = (address: string) => address.replace(/^.*:\/\/.*:/, `${scheme}://127.0.0.1:`);
  const forPython = (address: string) => address.replace(scheme, protocol);
  let cluster: DaskCluster;
  let python: PythonSession;

  beforeAll(async () => {
    python = startPython(options);
    [cluster] = await Promise.all([startDaskCluster({ protocol, ...options }), python.run(PEER)]);
  });
  afterAll(() => Promise.all([python.stop(), cluster?.stop()]));

  async function nodeDials() {
    const address = await python.run(
      `listener = await listen(f"{protocol}://127.0.0.1:0", describe_and_echo, **listening)
listener.listen_address`,
      { protocol },
    );
    return registry.connect(forNode(address));
  }

  async function nodeListens() {
    let accept!: (comm: Comm) => void;
    const accepted = new Promise<Comm>((resolve) => (accept = resolve));
    await using listener = await registry.listen(`${scheme}://127.0.0.1:0`, accept);
    await python.run(
      "task = asyncio.create_task(describe_and_echo(await connect(address, **dialling)))",
      { address: forPython(listener.contactAddress) },
    );
    return await accepted;
  }

  for (const [direction, open] of Object.entries({
    "Node dials": nodeDials,
    "Node listens": nodeListens,
  })) {
    test(`${direction}: small and 64 MiB arrays go both ways, and Node closes`, async () => {
      const comm = await open();
      expect(comm.info.peer).toBe("dask");
      expectInfo?.(comm.info);
      for (const x of [
        Int32Array.of(1, 2),
        new Int32Array(0),
        new Int32Array(randomBytes(2 ** 26).buffer),
      ]) {
        await comm.write({ x });
        const reply = await comm.read<{ x: Int32Array }>();
        expect(reply.x).toBeInstanceOf(Int32Array);
        expect({ ...reply, x: sha1(reply.x) }).toEqual({
          x: sha1(x),
          dtype: "int32",
          sha1: sha1(x),
        });
      }
      await comm.close();
      expect(await python.run("await finished.get()")).toBe(true);
    });

    test(`${direction}: Python's close is clean and loses nothing`, async () => {
      const comm = await open();
      await comm.write("close");
      await python.run("await finished.get()");
      const messages = [];
      for await (const message of comm) messages.push(message);
      expect(messages).toEqual(["last words"]);
    });
  }

  test("distributed.rpc calls Node's handlers and raises their errors", async () => {
    const handlers = {
      double: ({ arrays }: { arrays: Float64Array[] }) =>
        arrays.map((x) => x.map((item) => 2 * item)),
      fail: () => Promise.reject(new RangeError("too far")),
    };
    await using server = await serve(`${scheme}://127.0.0.1:0`, handlers, { registry });
    const outcome = await python.run(
      `
      async with rpc(address, connection_args=dialling) as node:
          doubled = await node.double(arrays=[to_serialize(np.arange(n, dtype="f8")) for n in range(60)])
          [error] = await asyncio.gather(node.fail(), return_exceptions=True)
          identity = await node.identity()
      [len(doubled), doubled[3].tolist(), repr(error), identity["type"]]`,
      { address: forPython(server.contactAddress) },
    );
    expect(outcome).toEqual([60, [0, 2, 4], "Exception('RangeError: too far')", "Server"]);
  });

  test("a tensor goes through a real scheduler and worker and comes back computed", async () => {
    await using client = await connectClient(forNode(cluster.address), { registry });
    await client.variable("x").set(await client.scatter(Float32Array.of(1, 2, 3)));
    await python.run(
      `
      client = await Client(address, security=Security(), asynchronous=True)
      y = client.submit(np.square, await Variable("x").get(), key="y")`,
      { address: cluster.address },
    );
    expect(await client.gather("y")).toEqual(Float32Array.of(1, 4, 9));
  });

  test("commyard ping reaches the scheduler", async () => {
    const command = [
      join(repositoryRoot, "packages/cli/bin/commyard.js"),
      "ping",
      forNode(cluster.address),
    ];
    const { stdout } = await promisify(execFile)(process.execPath, command, { env });
    expect(stdout).toContain("Scheduler");
  });

  return { cluster: () => cluster, python: () => python };
}
