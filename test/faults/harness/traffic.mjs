// Numbered messages whose every byte the reader can predict.
import assert from "node:assert/strict";
import { seeded } from "./random.mjs";

export const MIB = 2 ** 20;
/** A prime, so that no shift by a power of two goes unseen. */
const PERIOD = 4093;
const block = seeded(0).bytes(PERIOD);
let pattern = block;

export function payload(offset, length) {
  if (pattern.length < PERIOD + length) pattern = Buffer.alloc(PERIOD + 2 * length, block);
  return pattern.subarray(offset % PERIOD, (offset % PERIOD) + length);
}

/**
 * `flow` is `{ seed, maxBytes }`. Sizes fall on both sides of every threshold below that. From
 * message `largeFrom` on they go up to 2 MiB, which fills the buffers at little cost.
 */
export function messageAt({ seed, maxBytes, largeFrom = Infinity }, index) {
  const random = seeded(seed + 7919 * index);
  const parts = Array.from({ length: 1 + random.below(3) }, () =>
    payload(
      random.below(PERIOD),
      Math.floor(random.spread(1, index < largeFrom ? maxBytes : 2 * MIB)),
    ),
  );
  return { index, parts };
}

export function checkMessage(message, flow, index) {
  assert.equal(message.index, index, "a message was lost, repeated or reordered");
  const { parts } = messageAt(flow, index);
  const intact =
    message.parts.length === parts.length &&
    parts.every((part, at) => part.equals(message.parts[at]));
  assert.ok(intact, `message ${index} was altered`);
}

export async function writeFlow(comm, flow, count = Infinity) {
  for (let index = 0; index < count; index++) await comm.write(messageAt(flow, index));
}

/** Reads to the comm's end, and gives the number of messages. */
export async function readFlow(comm, flow) {
  let count = 0;
  for await (const message of comm) checkMessage(message, flow, count++);
  return count;
}

/** One round trip to a peer that echoes. */
export async function checkEcho(comm, flow, index = 0) {
  const [reply] = await Promise.all([comm.read(), comm.write(messageAt(flow, index))]);
  checkMessage(reply, flow, index);
  return reply;
}

/** Zeros, which take no memory, with its own offset written every 256 KiB and at the end. */
export function sparseFrame(bytes) {
  const frame = Buffer.alloc(bytes);
  for (let at = 0; at + 8 < bytes; at += MIB / 4) frame.writeDoubleLE(at + 1, at);
  frame.writeDoubleLE(bytes, bytes - 8);
  return frame;
}
