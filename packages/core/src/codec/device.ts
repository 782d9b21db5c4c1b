import type { Frame } from "../contract.ts";
import {
  type DeviceArray,
  type DeviceLayout,
  type DeviceLease,
  type DeviceMemory,
  LEASE_DEVICE_ARRAY,
} from "../device/types.ts";
import { returnLoan } from "../memory/pool.ts";
import { release, releasers } from "../memory/release.ts";
import {
  cStrides,
  decodeNDArray,
  isShape,
  itemCount,
  itemSize,
  type NDArray,
  type TypedArray,
} from "./ndarray.ts";
import {
  type CodecSession,
  type EncodedMessage,
  isHostFrame,
  malformed,
  type Payload,
  Unsendable,
} from "./session.ts";
import { admitStaging, isStagedByLink, type StagingCause } from "./staging.ts";
import { isCOrder } from "./strided.ts";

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
  const subHeader = { typestr: dtype, shape, strides: cStrides(shape, itemSize(dtype) ?? 1) };
  const header = { "type-serialized": CUPY_CLASS, "sub-header": subHeader };
  const obstacle = obstacleToDirectSend(lease, session);
  if (obstacle !== undefined) {
    return {
      marker: "__Serialized__",
      header: { ...header, serializer: "dask", type: "cupy.ndarray" },
      frames: [stage(lease, obstacle, session, out)],
    };
  }
  if (lease.byteLength > 0) (out.preparations ??= []).push(() => lease.ready());
  return {
    marker: "__Serialized__",
    header: { ...header, serializer: "cuda", compression: [false] },
    frames: [lease],
  };
}

function obstacleToDirectSend(lease: DeviceLease, session: CodecSession): StagingCause | undefined {
  const { link } = session;
  if (!("sendDevice" in link)) return "hostOnlyLink";
  // Left to the link, staging fails toward a peer whose own library has no CUDA.
  if (link.sendDevice === undefined || isStagedByLink(session)) return "noDeviceRoute";
  return lease.shareable ? undefined : "unshareable";
}

/** A host frame that is filled when the message's turn comes. */
function stage(
  lease: DeviceLease,
  cause: StagingCause,
  session: CodecSession,
  out: EncodedMessage,
): Uint8Array {
  if (lease.byteLength === 0) return new Uint8Array(0);
  admitStaging(session, cause);
  const host = session.pool.allocate(lease.byteLength);
  (out.cleanups ??= []).push(() => returnLoan(host.buffer));
  (out.preparations ??= []).push(async () => {
    await lease.copyTo(host);
    session.stagedBytes += host.length;
  });
  return host;
}

/** For a value that only Python can open, such as a cuDF table, whose frames are on the GPU. */
export function admitForwarding(frames: readonly Frame[], session: CodecSession): void {
  for (const frame of frames) {
    if (isHostFrame(frame)) continue;
    if (session.link.sendDevice === undefined) {
      throw new Unsendable("it holds a Python object's GPU memory, which only ucx:// can forward");
    }
    if (isStagedByLink(session)) countStaged(session, frame, "noDeviceRoute");
  }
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
  const { layout, strides, inCOrder } = readLayout(payload, frame);
  const memory = await session.loadDeviceMemory();
  if (isHostFrame(frame)) {
    countStaged(session, frame, memory === undefined ? "noLocalDevice" : "stagedByPeer");
    return fromHost(frame, layout, strides, memory, session);
  }

  const array = releasable(memory!.adopt(frame, layout));
  try {
    if (inCOrder) {
      if (isStagedByLink(session)) countStaged(session, frame, "noDeviceRoute");
      return array;
    }
    // Reordering on the GPU would need a kernel.
    countStaged(session, frame, "notInCOrder");
    const host = session.pool.allocate(frame.byteLength);
    await memory!.download(frame, host);
    release(array);
    return await fromHost(host, layout, strides, memory, session);
  } catch (error) {
    release(array);
    throw error;
  }
}

/** Puts the items in C order, and on the GPU if there is one. */
async function fromHost(
  bytes: Uint8Array,
  { dtype, shape }: DeviceLayout,
  strides: unknown,
  memory: DeviceMemory | undefined,
  session: CodecSession,
): Promise<unknown> {
  const decoding = { session, byteLength: bytes.length };
  const host = decodeNDArray({ dtype: [0, dtype], shape, strides }, bytes, decoding) as
    | NDArray
    | TypedArray;
  if (memory === undefined) return host;
  const { buffer, byteOffset, byteLength } = "data" in host ? host.data : host;
  const layout = { dtype: "data" in host ? host.dtype : dtype.replace(">", "<"), shape };
  const array = await memory.upload(new Uint8Array(buffer, byteOffset, byteLength), layout);
  returnLoan(buffer);
  return releasable(array);
}

function countStaged(session: CodecSession, { byteLength }: Frame, cause: StagingCause): void {
  if (byteLength > 0) admitStaging(session, cause);
  session.stagedBytes += byteLength;
}

function readLayout(
  { header }: Payload,
  { byteLength }: Frame,
): { layout: DeviceLayout; strides: unknown; inCOrder: boolean } {
  const { typestr, shape, strides } = header["sub-header"] as Record<string, unknown>;
  const size = typeof typestr === "string" ? itemSize(typestr) : undefined;
  if (size === undefined || !isShape(shape) || itemCount(shape) * size !== byteLength) {
    throw malformed("a GPU array's shape and type do not match its data");
  }
  const inCOrder =
    byteLength === 0 || !Array.isArray(strides) || isCOrder(shape, strides as number[], size);
  return { layout: { dtype: typestr as string, shape }, strides, inCOrder };
}

function releasable(array: DeviceArray): DeviceArray {
  releasers.set(array, () => (array as Partial<Disposable>)[Symbol.dispose]?.());
  return array;
}
