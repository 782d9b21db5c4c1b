// UCX may never finish a receive that it began from a peer that then died.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { EVENT } from "../../packages/ucx-common/src/native/addon.ts";
import { Endpoint } from "../../packages/ucx-common/src/native/endpoint.ts";
import { Runtime } from "../../packages/ucx-common/src/native/runtime.ts";
import { descriptorLayout } from "../../packages/ucx-common/src/wire/dask-layout.ts";
import { DaskWire } from "../../packages/ucx-common/src/wire/dask-wire.ts";
import {
  BATCH_HEADER_BYTES,
  Bytes,
  planRecord,
  writeRecord,
} from "../../packages/ucx-common/src/wire/fast-format.ts";
import { FastWire } from "../../packages/ucx-common/src/wire/fast-wire.ts";

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");
const [ENDPOINT, STUCK, RESET, FRAME_BYTES] = [1, 2, -25, 2 ** 20];
const FAST = { sharesMemory: true };

/** An addon that has `arrived` to give, and never completes the receive after those. */
function stuckAddon(arrived: Buffer[]) {
  const state = { batch: new Uint8Array(0), frame: undefined as WeakRef<Uint8Array> | undefined };
  let emit!: (...event: number[]) => void;
  const addon = {
    start(onEvents: (count: number) => void, events: Float64Array) {
      emit = (...event) => onEvents((events.set(event), 1));
    },
    receive(_endpoint: number, _lane: number, into: Uint8Array<ArrayBuffer>) {
      const next = arrived.shift();
      if (next !== undefined) into.set(next);
      else state.frame = new WeakRef(into);
      return next === undefined ? STUCK : 0;
    },
    openStandingReceive: (_endpoint: number, _lane: number, batch: Uint8Array<ArrayBuffer>) =>
      (state.batch = batch),
    statusText: () => "Connection reset",
    cancelReceives() {},
    close() {},
  };
  const runtime = Runtime.of(addon as never);
  return { state, emit, runtime, endpoint: new Endpoint(runtime, ENDPOINT) };
}

test.each(["dask", "fast"])(
  "the %s wire fails without UCX, and keeps the buffer for it",
  async (kind) => {
    const announced = descriptorLayout.announce([{ byteLength: FRAME_BYTES, onDevice: false }]);
    const { state, emit, endpoint } = stuckAddon(kind === "dask" ? announced : []);
    const receiver = {
      admit() {},
      progress() {},
      allocate: (byteLength: number) => new Uint8Array(byteLength),
      message: vi.fn(),
      fail: vi.fn(),
    };
    const host = { receiver: receiver as never, paused: false };
    const wire =
      kind === "dask"
        ? new DaskWire(endpoint, host, descriptorLayout, "ucxx")
        : new FastWire(endpoint, host, FAST);
    endpoint.onFailure = (error) => wire.peerLost(error);
    if (kind === "fast") {
      const record = planRecord([new Uint8Array(FRAME_BYTES)]);
      writeRecord(record, new Bytes(state.batch), BATCH_HEADER_BYTES);
      emit(EVENT.message, ENDPOINT, BATCH_HEADER_BYTES + record.byteLength);
    }
    await expect.poll(() => state.frame?.deref()?.length).toBe(FRAME_BYTES);

    emit(EVENT.failed, ENDPOINT, RESET);
    await expect
      .poll(() => receiver.fail.mock.calls[0]?.[0], { timeout: 20_000 })
      .toMatchObject({ status: RESET });
    endpoint.close();
    wire.stop(new Error("aborted"));
    const isKept = async () => {
      await new Promise((resolve) => setImmediate(resolve));
      collectGarbage();
      return state.frame?.deref() !== undefined;
    };
    expect(await isKept()).toBe(true);
    emit(EVENT.completed, STUCK, RESET);
    await expect.poll(isKept, { timeout: 20_000 }).toBe(false);
    expect(receiver.message).not.toHaveBeenCalled();
  },
);
