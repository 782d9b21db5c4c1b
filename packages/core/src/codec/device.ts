import type { Frame } from "../contract.ts";
import {
  type DeviceArray,
  type DeviceFrame,
  type DeviceLayout,
  type DeviceLease,
  type DeviceMemory,
  type DeviceMemoryLoader,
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
import { admitStaging, countStaged, isStagedByLink, type StagingCause } from "./staging.ts";
import { isCOrder } from "./strided.ts";

const CUPY_CLASS = Buffer.from("ccupy\nndarray\n.");

export function isDeviceArray(value: object): value is DeviceArray {
  return LEASE_DEVICE_ARRAY in value;
}

/** The array's bytes: as device memory if the link can carry that directly, else as a host copy. */
export function deviceFrameOf(
  array: DeviceArray,
  session: CodecSession,
  out: EncodedMessage,
): Frame {
  const lease = array[LEASE_DEVICE_ARRAY]();
  (out.cleanups ??= []).push(() => lease.release());
  const obstacle = obstacleToDirectSend(lease, session);
  if (obstacle !== undefined) return stage(lease, obstacle, session, out);
  const ready = lease.ready();
  if (ready !== undefined) {
    // The write may be cancelled before its turn.
    ready.catch(() => {});
    (out.preparations ??= []).push(() => ready);
  }
  return lease;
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

/** To Python a GPU array is a CuPy array. */
export function encodeDeviceArray(
  array: DeviceArray,
  session: CodecSession,
  out: EncodedMessage,
): Payload {
  const frame = deviceFrameOf(array, session, out);
  const { dtype, shape } = array;
  const subHeader = { typestr: dtype, shape, strides: cStrides(shape, itemSize(dtype) ?? 1) };
  const header = isHostFrame(frame)
    ? { serializer: "dask", type: "cupy.ndarray" }
    : { serializer: "cuda", compression: [false] };
  return {
    marker: "__Serialized__",
    header: Object.assign(header, { "type-serialized": CUPY_CLASS, "sub-header": subHeader }),
    frames: [frame],
  };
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

export function decodeDeviceArray({ header, frames }: Payload, session: CodecSession): unknown {
  const [frame] = frames;
  if (frame === undefined || frames.length > 1)
    throw malformed("a GPU array should have one frame");
  const { typestr, shape, strides } = header["sub-header"] as Record<string, unknown>;
  return restoreDeviceArray(frame, { dtype: typestr, shape, strides }, session);
}

/** Once GPU support has loaded, a direct frame needs no promise, and its message no second reading. */
const loaded = new WeakMap<DeviceMemoryLoader, DeviceMemory | undefined>();

/** Gives the array, or a promise of it. The layout is the peer's claim. */
export function restoreDeviceArray(
  frame: Frame,
  { dtype, shape, strides }: Record<string, unknown>,
  session: CodecSession,
): unknown {
  const size = typeof dtype === "string" ? itemSize(dtype) : undefined;
  if (size === undefined || !isShape(shape) || itemCount(shape) * size !== frame.byteLength) {
    throw malformed("a GPU array's shape and type do not match its data");
  }
  const layout = { dtype: dtype as string, shape };
  const restore = (memory: DeviceMemory | undefined): unknown => {
    if (isHostFrame(frame)) {
      countStaged(session, frame, memory === undefined ? "noLocalDevice" : "stagedByPeer");
      return fromHost(frame, layout, strides, memory, session);
    }
    const inCOrder = !Array.isArray(strides) || isCOrder(shape, strides as number[], size);
    if (!inCOrder && frame.byteLength > 0) return reorder(frame, layout, strides, memory!, session);
    if (isStagedByLink(session)) countStaged(session, frame, "noDeviceRoute");
    return releasable(memory!.adopt(frame, layout));
  };
  const { loadDeviceMemory } = session;
  if (loaded.has(loadDeviceMemory)) return restore(loaded.get(loadDeviceMemory));
  return loadDeviceMemory().then((memory) => {
    loaded.set(loadDeviceMemory, memory);
    return restore(memory);
  });
}

/** Through the host, since reordering on the GPU would need a kernel. */
async function reorder(
  frame: DeviceFrame,
  layout: DeviceLayout,
  strides: unknown,
  memory: DeviceMemory,
  session: CodecSession,
): Promise<unknown> {
  const misordered = releasable(memory.adopt(frame, layout));
  let host: Uint8Array;
  try {
    countStaged(session, frame, "notInCOrder");
    await memory.download(frame, (host = session.pool.allocate(frame.byteLength)));
  } finally {
    release(misordered);
  }
  return fromHost(host, layout, strides, memory, session);
}

/** Puts the items in C order, and on the GPU if there is one. */
async function fromHost(
  bytes: Uint8Array,
  { dtype, shape }: DeviceLayout,
  strides: unknown,
  memory: DeviceMemory | undefined,
  session: CodecSession,
): Promise<unknown> {
  const subHeader = { dtype: [0, dtype], shape, strides };
  const decoding = { session, byteLength: bytes.length };
  const host = decodeNDArray(subHeader, bytes, decoding) as NDArray | TypedArray;
  if (memory === undefined) return host;
  const { buffer, byteOffset, byteLength } = "data" in host ? host.data : host;
  const layout = { dtype: "data" in host ? host.dtype : dtype.replace(">", "<"), shape };
  const array = await memory.upload(new Uint8Array(buffer, byteOffset, byteLength), layout);
  returnLoan(buffer);
  return releasable(array);
}

function releasable(array: DeviceArray): DeviceArray {
  releasers.set(array, () => (array as Partial<Disposable>)[Symbol.dispose]?.());
  return array;
}
