import type { Frame } from "../contract.ts";
import { type DeviceArray, type DeviceLayout, LEASE_DEVICE_ARRAY } from "../device/types.ts";
import { CommError } from "../errors.ts";
import { returnLoan } from "../memory/pool.ts";
import { releasers } from "../memory/release.ts";
import { cStrides, isShape, itemCount, itemSize, viewNDArray } from "./ndarray.ts";
import {
  type CodecSession,
  type EncodedMessage,
  isHostFrame,
  malformed,
  type Payload,
} from "./session.ts";

const CUPY_CLASS = Buffer.from("ccupy\nndarray\n.");

export function isDeviceArray(value: object): value is DeviceArray {
  return LEASE_DEVICE_ARRAY in value;
}

/** To Python a GPU array is a CuPy array: as device memory if the link can, else as a host copy. */
export function encodeDeviceArray(
  array: DeviceArray,
  session: CodecSession,
  out: EncodedMessage,
): Payload {
  const lease = array[LEASE_DEVICE_ARRAY]();
  (out.cleanups ??= []).push(() => lease.release());
  const { dtype, shape } = array;
  const layout = { typestr: dtype, shape, strides: cStrides(shape, itemSize(dtype) ?? 1) };
  const header = { "type-serialized": CUPY_CLASS, "sub-header": layout };
  const direct = session.link.sendDevice !== undefined;
  let frame: Frame = lease;
  if (lease.byteLength === 0) {
    if (!direct) frame = new Uint8Array(0);
  } else if (direct) {
    (out.preparations ??= []).push(() => lease.ready());
  } else {
    checkStagingAllowed(session);
    const host = (frame = session.pool.allocate(lease.byteLength));
    out.cleanups.push(() => returnLoan(host.buffer));
    (out.preparations ??= []).push(async () => {
      await lease.ready();
      await lease.copyTo(host);
      session.stagedBytes += host.length;
    });
  }
  return {
    marker: "__Serialized__",
    header: direct
      ? { ...header, serializer: "cuda", compression: [false] }
      : { ...header, serializer: "dask", type: "cupy.ndarray" },
    frames: [frame],
  };
}

export function isDevicePayload({ header }: Payload): boolean {
  const subHeader = header["sub-header"];
  const hasCudaLayout =
    typeof subHeader === "object" && subHeader !== null && "typestr" in subHeader;
  return hasCudaLayout && (header.serializer === "cuda" || header.serializer === "dask");
}

export async function decodeDeviceArray(payload: Payload, session: CodecSession): Promise<unknown> {
  const [frame] = payload.frames;
  if (frame === undefined || payload.frames.length > 1) {
    throw malformed("a GPU array should have one frame");
  }
  const layout = readLayout(payload.header["sub-header"] as Record<string, unknown>, frame);
  const memory = await session.loadDeviceMemory();
  if (!isHostFrame(frame)) return releasable(memory!.adopt(frame, layout));
  if (frame.length > 0) checkStagingAllowed(session);
  session.stagedBytes += frame.length;
  if (memory === undefined) return viewNDArray(frame, layout.dtype, layout.shape);
  const array = await memory.upload(frame, layout);
  returnLoan(frame.buffer);
  return releasable(array);
}

function readLayout(
  { typestr, shape, strides }: Record<string, unknown>,
  frame: Frame,
): DeviceLayout {
  const size = typeof typestr === "string" ? itemSize(typestr) : undefined;
  if (size === undefined || !isShape(shape) || itemCount(shape) * size !== frame.byteLength) {
    throw malformed("a GPU array's shape and type do not match its data");
  }
  const inCOrder = cStrides(shape, size).every(
    (stride, axis) => !Array.isArray(strides) || shape[axis]! <= 1 || strides[axis] === stride,
  );
  if (!inCOrder && frame.byteLength > 0) {
    throw malformed("a GPU array is not in C order; send cupy.ascontiguousarray of it");
  }
  return { dtype: typestr as string, shape };
}

function releasable(array: DeviceArray): DeviceArray {
  releasers.set(array, () => (array as Partial<Disposable>)[Symbol.dispose]?.());
  return array;
}

function checkStagingAllowed(session: CodecSession): void {
  if (!session.config.require.includes("no-staging")) return;
  throw new CommError(
    "ERR_TRANSPORT_REQUIRED",
    `GPU data on this ${session.scheme}:// comm would pass through host memory, which ` +
      '"require: no-staging" forbids. Use ucx:// with a UCX built for CUDA and a GPU at both ends.',
  );
}
