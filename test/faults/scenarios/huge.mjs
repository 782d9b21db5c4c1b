// One frame of 3 GiB passes with the default settings.
import assert from "node:assert/strict";
import { openRegistry } from "../harness/backends.mjs";
import { within } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { MIB, sparseFrame } from "../harness/traffic.mjs";

export async function run({ backend, scaled }) {
  const bytes = scaled(3072, 130) * MIB;
  const registry = await openRegistry(backend);
  const peer = await startListeningPeer(backend, "writeSparse", { listen: { bytes } });
  const comm = await registry.connect(peer.address);
  const frame = await within(300_000, "the transfer", comm.read());
  assert.ok(frame.equals(sparseFrame(bytes)), "the frame was altered");
  return { bytes: frame.length };
}
