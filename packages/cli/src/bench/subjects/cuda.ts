import { type Comm, CommError, connect, listen, release } from "@commyard/core";
import { defaultRegistry } from "@commyard/core/internal";
import type * as Cuda from "@commyard/cuda";
import { corrupted, type Message, type Subject } from "../subject.ts";
import { type Bandwidth, bulkPayload } from "../traffic.ts";

/** Untimed trips let the pools grow and the peers map each other's memory. */
const WARM_UP_MS = 100;

export interface CudaOptions {
  readonly address: string;
  readonly compileMs: number;
}

export async function open({ address, compileMs }: CudaOptions): Promise<Subject> {
  const { catalog } = defaultRegistry();
  const cuda = await catalog.importPackage("@commyard/cuda");
  if (cuda === undefined) {
    throw new CommError(
      "ERR_CUDA",
      `GPU memory needs @commyard/cuda. ${catalog.installAdvice("@commyard/cuda")}`,
    );
  }
  const { DeviceBuffer, ensureContext } = cuda as typeof Cuda;
  await ensureContext();
  let comm: Comm;

  async function echo(x: Cuda.DeviceBuffer): Promise<Cuda.DeviceBuffer> {
    await comm.write({ x });
    return (await comm.read<{ x: Cuda.DeviceBuffer }>()).x;
  }

  async function echoAndCompare(bytes: number): Promise<Cuda.DeviceBuffer> {
    const payload = bulkPayload(bytes);
    const x = await DeviceBuffer.from(payload);
    const reply = await echo(x);
    if (Buffer.compare((await reply.toHost()) as Uint8Array, payload) !== 0) throw corrupted();
    reply.dispose();
    return x;
  }

  async function echoFor(x: Cuda.DeviceBuffer, ms: number): Promise<Bandwidth> {
    const started = performance.now();
    let trips = 0;
    for (; trips < 2 || performance.now() - started < ms; trips++) (await echo(x)).dispose();
    const seconds = (performance.now() - started) / 1000;
    return { messages: trips, gbPerSecond: (2 * x.byteLength * trips) / seconds / 1e9 };
  }

  return {
    async listen() {
      const listener = await listen(
        address,
        async (served) => {
          for await (const message of served) {
            await served.write(message);
            release(message);
          }
        },
        // The client reports any failure before it is stopped.
        { onError() {} },
      );
      return listener.contactAddress;
    },
    async connect(contactAddress) {
      comm = await connect(contactAddress);
      (await echoAndCompare(2 ** 20)).dispose();
      const { transports, stagedBytes } = comm.info;
      // Unrecorded, for the compiler's sake.
      const small = DeviceBuffer.allocate(1024);
      await echoFor(small, compileMs);
      small.dispose();
      return {
        write: (message) => comm.write(message),
        read: () => comm.read<Message>(),
        transports: stagedBytes > 0 ? [...transports, "staged"] : transports,
      };
    },
    actions: {
      /** The trips before and after the timed ones compare every byte, each with new contents. */
      async bandwidth(bytes: number, ms: number) {
        const x = await echoAndCompare(bytes);
        await echoFor(x, WARM_UP_MS);
        const result = await echoFor(x, ms);
        x.dispose();
        (await echoAndCompare(bytes)).dispose();
        return result;
      },
    },
  };
}
