// Messages in GPU memory, there and back between two processes on one GPU.
import * as core from "@commyard/core";
import { defaultRegistry } from "@commyard/core/internal";
import type * as Cuda from "@commyard/cuda";
import { checkReply, timeTrips, type Trip } from "../timing.ts";
import { randomBytes } from "../traffic.ts";
import { listen as listenOnHost } from "./commyard.ts";

/** Untimed trips let the pools grow and the peers map each other's memory. */
const WARM_UP_MS = 100;

export interface CudaOptions {
  readonly address: string;
  /** How long small messages go to and fro at first, for V8 to compile their path. */
  readonly compileMs: number;
}

interface Connection {
  readonly comm: core.Comm;
  readonly transports?: readonly string[];
}

const { catalog } = defaultRegistry();
const cuda = (await catalog.importPackage("@commyard/cuda")) as typeof Cuda | undefined;
if (cuda === undefined) {
  const advice = catalog.installAdvice("@commyard/cuda");
  throw new core.CommError("ERR_CUDA", `GPU memory needs @commyard/cuda. ${advice}`);
}
const { DeviceBuffer, ensureContext } = cuda;
await ensureContext();

export const listen = ({ address }: CudaOptions): Promise<string> =>
  listenOnHost({ address, release: true });

export async function connect({ compileMs }: CudaOptions, address: string): Promise<Connection> {
  const comm = await core.connect(address);
  (await echoAndCompare(comm, 2 ** 20)).dispose();
  const { transports, stagedBytes } = comm.info;
  const small = DeviceBuffer.allocate(1024);
  await timeTrips([tripOf(comm, small)], {}, compileMs);
  small.dispose();
  return { comm, transports: stagedBytes > 0 ? [...transports, "staged"] : transports };
}

export const trips = {
  /** The trips before and after the timed ones compare every byte, each with new contents. */
  async bulk({ comm }: Connection, bytes: number): Promise<Trip> {
    const x = await echoAndCompare(comm, bytes);
    await timeTrips([tripOf(comm, x)], {}, WARM_UP_MS);
    return {
      ...tripOf(comm, x),
      async finish() {
        x.dispose();
        (await echoAndCompare(comm, bytes)).dispose();
      },
    };
  },
};

function tripOf(comm: core.Comm, x: Cuda.DeviceBuffer): Trip {
  return { run: async () => (await echo(comm, x)).dispose() };
}

async function echo(comm: core.Comm, x: Cuda.DeviceBuffer): Promise<Cuda.DeviceBuffer> {
  await comm.write({ op: "echo-large", x });
  return (await comm.read<{ x: Cuda.DeviceBuffer }>()).x;
}

async function echoAndCompare(comm: core.Comm, bytes: number): Promise<Cuda.DeviceBuffer> {
  const payload = randomBytes(bytes);
  const x = await DeviceBuffer.from(payload);
  const reply = await echo(comm, x);
  checkReply(Buffer.compare((await reply.toHost()) as Uint8Array, payload) === 0);
  reply.dispose();
  return x;
}
