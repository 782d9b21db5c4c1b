// Steps that many cases share. Each names its waits, for the report of a timeout.
import assert from "node:assert/strict";
import type { Comm } from "@commyard/core";
import { assertParcel, parcel, readAll, rejection } from "./helpers.ts";
import type { Scene } from "./scene.ts";

/** Writes a parcel of each size without waiting in between, and checks that each arrives in turn. */
export async function transfer(
  scene: Scene,
  from: Comm,
  to: Comm,
  sizes: readonly number[],
): Promise<void> {
  const writes = Promise.all(sizes.map((size, index) => from.write(parcel(index, size))));
  await Promise.all([readParcels(scene, to, sizes), writes]);
}

export async function readParcels(
  scene: Scene,
  comm: Comm,
  sizes: readonly number[],
): Promise<void> {
  for (const [index, size] of sizes.entries()) {
    assertParcel(await scene.until(`message ${index}, of ${size} bytes`, comm.read()), index, size);
  }
}

/** Checks that two ends still talk, both ways. */
export async function converse(scene: Scene, near: Comm, far: Comm): Promise<void> {
  await transfer(scene, near, far, [10]);
  await transfer(scene, far, near, [10]);
}

/** A lost peer, unlike a clean close, makes `for await` throw, and the error has a cause. */
export async function assertLost(
  scene: Scene,
  comm: Comm,
  each?: (message: unknown) => void,
): Promise<void> {
  const reading = scene.until("the loss of the peer to be reported", readAll(comm, each));
  const error = await rejection(reading, "ERR_COMM_CLOSED");
  assert.ok(error.cause !== undefined, `The error has no cause: ${error.message}`);
  assert.ok(comm.closed, "comm.closed is still false.");
}

export async function assertClosedCleanly(scene: Scene, comm: Comm): Promise<void> {
  const extra = (): void => assert.fail("A message came that nobody had sent.");
  await scene.until("the peer's close to be reported", readAll(comm, extra));
  const error = await rejection(comm.read(), "ERR_COMM_CLOSED");
  assert.ok(error.cause === undefined, `A clean close was reported as a loss: ${error.message}`);
}
