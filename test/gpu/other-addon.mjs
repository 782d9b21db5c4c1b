// CUDA code that is not ours, on the real driver or the fake one.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const addon = createRequire(import.meta.url)(process.env.OTHER_CUDA_ADDON);

function call(name, ...values) {
  assert.equal(addon.call(name, ...values), 0, name);
}

function produce(name, ...values) {
  const result = new BigUint64Array(1);
  call(name, result, ...values);
  return result[0];
}

export const startDriver = () => call("cuInit", 0n);

export const isDriverStarted = () => addon.call("cuDeviceGetCount", new BigUint64Array(1)) === 0;

export function countDevices() {
  return addon.call("cuInit", 0n) === 0 ? Number(produce("cuDeviceGetCount")) : 0;
}

export function makeContext(ordinal = 0) {
  startDriver();
  call("cuCtxSetCurrent", produce("cuDevicePrimaryCtxRetain", BigInt(ordinal)));
}

export const currentContext = () => produce("cuCtxGetCurrent");
export const createStream = () => produce("cuStreamCreate", 1n);
export const synchronize = (stream) => call("cuStreamSynchronize", stream);
export const allocate = (bytes) => produce("cuMemAlloc_v2", BigInt(bytes));

/** Stream-ordered memory, which CUDA IPC cannot export. */
export const allocateUnshareable = (bytes, stream) =>
  produce("cuMemAllocAsync", BigInt(bytes), stream);

export const freeBytes = () => Number(produce("cuMemGetInfo_v2", new BigUint64Array(1)));

export function fillLater(stream, { pointer, byteLength }, value, delayMs) {
  call("cuLaunchHostFunc", stream, addon.sleep, BigInt(delayMs * 1000));
  call("cuMemsetD8Async", pointer, BigInt(value), BigInt(byteLength), stream);
}

export function copy(stream, target, source) {
  call("cuMemcpyDtoDAsync_v2", target.pointer, source.pointer, BigInt(source.byteLength), stream);
}
