// A stand-in for a Dask process that sends exactly the bytes that a test gives it.
import { once } from "node:events";
import net from "node:net";
import { type ConfigOptions, connect } from "@commyard/core";
import { onTestFinished } from "vitest";
import { packMsgpack, unpackMsgpack } from "../../packages/core/src/codec/msgpack/plain.ts";

export const pack = (value: unknown) => Buffer.from(packMsgpack(value));
export const unpack = (frame: Uint8Array) =>
  unpackMsgpack(frame, { maxDepth: 64 }) as Record<string, unknown>;

function toWire(frames: Uint8Array[]) {
  const words = [0, frames.length, ...frames.map((frame) => frame.length)];
  return Buffer.concat([new Uint8Array(BigUint64Array.from(words, BigInt).buffer), ...frames]);
}

/** Connects a comm to a new stand-in, which offers `handshake`. */
export async function plainPeer(config: ConfigOptions = {}, handshake: object = {}) {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const accepted = once(server, "connection").then(([socket]: net.Socket[]) => {
    server.close();
    socket.on("error", () => {});
    onTestFinished(() => void socket.destroy());
    const entries = Object.entries({ compression: null, "pickle-protocol": 5, ...handshake });
    socket.write(toWire([pack(new Map(entries.filter(([, value]) => value !== undefined)))]));
    return socket;
  });
  const { port } = server.address() as net.AddressInfo;
  const comm = await connect(`tcp://127.0.0.1:${port}`, { config });
  onTestFinished(() => comm.abort());
  const socket = await accepted;

  async function take(count: number): Promise<Buffer> {
    for (;;) {
      const bytes = count === 0 ? Buffer.alloc(0) : socket.read(count);
      if (bytes !== null) return bytes;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  }

  async function readFrames() {
    const count = (await take(16)).readUInt32LE(8);
    const lengths = await take(8 * count);
    const frames: Buffer[] = [];
    while (frames.length < count) frames.push(await take(lengths.readUInt32LE(8 * frames.length)));
    return frames;
  }

  const [greeting] = await readFrames();
  return {
    comm,
    socket,
    greeting: unpack(greeting),
    readFrames,
    /** Sends one serialized value, and gives what the comm makes of it. */
    deliver: (header: object, ...frames: Uint8Array[]) => {
      const fullHeader = pack({ serializer: "dask", "num-sub-frames": frames.length, ...header });
      socket.write(toWire([pack({ __Serialized__: 1 }), fullHeader, ...frames]));
      return comm.read();
    },
  };
}
