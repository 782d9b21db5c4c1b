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
import { isHostFrame } from "../memory/frames.ts";
import { lend, type Lender, returnLease } from "../memory/lease.ts";
import { claimFrames, decodeOnce } from "./claims.ts";
import {
  addFrame,
  type CodecContext,
  type Decoding,
  type Encoding,
  holdsOf,
  type Payload,
} from "./context.ts";
import {
  cStrides,
  decodeNDArray,
  isShape,
  itemCount,
  itemSize,
  type NDArray,
  type TypedArray,
} from "./dask/ndarray.ts";
import { isCOrder } from "./dask/strided.ts";
import { malformed, Unsendable } from "./errors.ts";
import { decodingOf } from "./message.ts";
import { admitStaging, countStaged, isStagedByLink, type StagingCause } from "./staging.ts";

const CUPY_CLASS = Buffer.from("ccupy\nndarray\n.");

export function isDeviceArray(value: unknown): value is DeviceArray {
  return typeof value === "object" && value !== null && LEASE_DEVICE_ARRAY in value;
}

/** For a commyard peer, which needs no header. Gives the frame's index. */
export function addDeviceFrame(array: DeviceArray, out: Encoding): number {
  return addFrame(out, deviceFrameOf(array, out));
}

/** The reverse of `addDeviceFrame`. Gives the array, or a promise of it. */
export function readDeviceArray(
  index: unknown,
  layout: Record<string, unknown>,
  decoding: Decoding,
): unknown {
  return decodeOnce(decoding, () =>
    restoreDeviceArray(claimFrames(index, 1, decoding)[0]!, layout, decoding.context),
  );
}

/** The array's bytes: as device memory if the link can carry that directly, else as a host copy. */
function deviceFrameOf(array: DeviceArray, out: Encoding): Frame {
  const { context } = out;
  const holds = holdsOf(out);
  const lease = array[LEASE_DEVICE_ARRAY]();
  holds.onRelease(() => lease.release());
  holds.noteDeviceArray(array);
  const obstacle = obstacleToDirectSend(lease, context);
  if (obstacle !== undefined) return stage(lease, obstacle, out);
  const ready = lease.ready();
  if (ready !== undefined) {
    // The write may be cancelled before its turn.
    ready.catch(() => {});
    (out.preparations ??= []).push(() => ready);
  }
  lease.stage = () => fillStaging(lease, allocateStaging(lease, "noDeviceRoute", out), context);
  return lease;
}

function obstacleToDirectSend(lease: DeviceLease, context: CodecContext): StagingCause | undefined {
  const { link } = context;
  if (!("sendDevice" in link)) return "hostOnlyLink";
  // Left to the link, staging fails toward a peer whose own library has no CUDA.
  if (link.sendDevice === undefined || isStagedByLink(context)) return "noDeviceRoute";
  return lease.shareable ? undefined : "unshareable";
}

/** A host frame that is filled when the message's turn comes. */
function stage(lease: DeviceLease, cause: StagingCause, out: Encoding): Uint8Array {
  if (lease.byteLength === 0) return new Uint8Array(0);
  const host = allocateStaging(lease, cause, out);
  (out.preparations ??= []).push(async () => {
    await fillStaging(lease, host, out.context);
  });
  return host;
}

function allocateStaging(lease: DeviceLease, cause: StagingCause, out: Encoding): Uint8Array {
  admitStaging(out.context, cause);
  const host = out.context.pool.allocate(lease.byteLength);
  holdsOf(out).onRelease(() => returnLease(host.buffer));
  return host;
}

async function fillStaging(
  lease: DeviceLease,
  host: Uint8Array,
  context: CodecContext,
): Promise<Uint8Array> {
  await lease.copyTo(host);
  context.stagedBytes += host.length;
  return host;
}

/** To Python a GPU array is a CuPy array. */
export function encodeDeviceArray(array: DeviceArray, out: Encoding): Payload {
  const frame = deviceFrameOf(array, out);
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
export function admitForwarding(frames: readonly Frame[], context: CodecContext): void {
  for (const frame of frames) {
    if (isHostFrame(frame)) continue;
    if (context.link.sendDevice === undefined) {
      throw new Unsendable(
        "it holds a Python object's GPU memory, which only ucx:// and shm:// can forward",
      );
    }
    if (isStagedByLink(context)) countStaged(context, frame, "noDeviceRoute");
  }
}

export function isDevicePayload({ header }: Payload): boolean {
  const subHeader = header["sub-header"];
  const hasCudaLayout =
    typeof subHeader === "object" && subHeader !== null && "typestr" in subHeader;
  return hasCudaLayout && (header.serializer === "cuda" || header.serializer === "dask");
}

export function decodeDeviceArray({ header, frames }: Payload, context: CodecContext): unknown {
  const [frame] = frames;
  if (frame === undefined || frames.length > 1)
    throw malformed("a GPU array should have one frame");
  const { typestr, shape, strides } = header["sub-header"] as Record<string, unknown>;
  return restoreDeviceArray(frame, { dtype: typestr, shape, strides }, context);
}

/** Once GPU support has loaded, a direct frame needs no promise, and its message no second reading. */
const loaded = new WeakMap<DeviceMemoryLoader, DeviceMemory | undefined>();

/** Gives the array, or a promise of it. The layout is the peer's claim. */
function restoreDeviceArray(
  frame: Frame,
  { dtype, shape, strides }: Record<string, unknown>,
  context: CodecContext,
): unknown {
  const size = typeof dtype === "string" ? itemSize(dtype) : undefined;
  if (size === undefined || !isShape(shape) || itemCount(shape) * size !== frame.byteLength) {
    throw malformed("a GPU array's shape and type do not match its data");
  }
  const layout = { dtype: dtype as string, shape };
  const restore = (memory: DeviceMemory | undefined): unknown => {
    if (isHostFrame(frame)) {
      countStaged(context, frame, memory === undefined ? "noLocalDevice" : "stagedByPeer");
      return fromHost(frame, layout, strides, memory, context);
    }
    const inCOrder = !Array.isArray(strides) || isCOrder(shape, strides as number[], size);
    if (!inCOrder && frame.byteLength > 0) return reorder(frame, layout, strides, memory!, context);
    if (isStagedByLink(context)) countStaged(context, frame, "noDeviceRoute");
    return releasable(memory!.adopt(frame, layout));
  };
  const { loadDeviceMemory } = context;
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
  context: CodecContext,
): Promise<unknown> {
  const misordered = releasable(memory.adopt(frame, layout));
  let host: Uint8Array;
  try {
    countStaged(context, frame, "notInCOrder");
    await memory.download(frame, (host = context.pool.allocate(frame.byteLength)));
  } finally {
    returnLease(misordered);
  }
  return fromHost(host, layout, strides, memory, context);
}

/** Puts the items in C order, and on the GPU if there is one. */
async function fromHost(
  bytes: Uint8Array,
  { dtype, shape }: DeviceLayout,
  strides: unknown,
  memory: DeviceMemory | undefined,
  context: CodecContext,
): Promise<unknown> {
  const subHeader = { dtype: [0, dtype], shape, strides };
  const decoding = decodingOf([bytes], context);
  const host = decodeNDArray(subHeader, bytes, decoding) as NDArray | TypedArray;
  if (memory === undefined) return host;
  const { buffer, byteOffset, byteLength } = "data" in host ? host.data : host;
  const layout = { dtype: "data" in host ? host.dtype : dtype.replace(">", "<"), shape };
  const array = await memory.upload(new Uint8Array(buffer, byteOffset, byteLength), layout);
  returnLease(buffer);
  return releasable(array);
}

const DEVICE_POOL: Lender<Partial<Disposable>> = { recycle: (array) => array[Symbol.dispose]?.() };

function releasable(array: DeviceArray): DeviceArray {
  lend(array as Partial<Disposable>, DEVICE_POOL);
  return array;
}
