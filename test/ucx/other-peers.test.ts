// Peers of other makes, played through the addon as Python's libraries would act.
import { Packr } from "msgpackr";
import { expect, test } from "vitest";
import { descriptorLayout } from "../../packages/ucx-common/src/wire/dask-layout.ts";
import { encodeRecord } from "../../packages/ucx-common/src/wire/peer-info.ts";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { RAW_UCX, runProgram } from "./programs.ts";

const UCXX_RECORD = `Buffer.from("${encodeRecord([7n]).toString("hex")}", "hex")`;

const dialledBy = (scheme: string, client: string) => `
  ${RAW_UCX}
  const { contactAddress } = await listen("${scheme}://127.0.0.1:0", echo);
  const warned = new Promise((resolve) => process.once("warning", resolve));
  await Promise.all([1, 2].map(async () => {
    const peer = rawEndpoint(contactAddress);
    ${client}
    addon.close(peer.id);
  }));
  await warned;
  report({});
`;

test("UCXX at a ucx-old listener gives one warning with the fix", async () => {
  const client = `await peer.receive(0, 16); await peer.send(0, ${UCXX_RECORD});`;
  const { warnings } = await runProgram(dialledBy("ucx-old", client));
  expect(warnings).toMatchObject([{ message: expect.stringContaining("listen on ucxx://") }]);
});

test("UCX-Py at a ucxx listener gives one warning with the fix", async () => {
  const client = `
    peer.receive(0, 24).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 5000));`;
  const { warnings } = await runProgram(dialledBy("ucxx", client));
  expect(warnings).toMatchObject([{ message: expect.stringContaining("listen on ucx-old://") }]);
});

test("a numbered lane refuses a frame that comes out of turn", async () => {
  const { statuses } = await runProgram(`
    ${RAW_UCX}
    const listener = addon.listen(worker, "127.0.0.1", 0, 30);
    const accepted = new Promise((resolve) => runtime.listeners.set(listener.id, resolve));
    setInterval(() => {}, 1000);
    const reader = rawEndpoint(listener.location), writer = await accepted;
    addon.openLane(reader.id, 4, 0n, 0x1ffffn, true);
    const statuses = [];
    // The count wraps within its 16 bits, and then skips one.
    for (const tag of [0x1ffffn, 0x10000n, 0x10002n]) {
      addon.openLane(writer, 4, tag, 0n, false);
      const frame = Buffer.alloc(8);
      runtime.track(addon.send(writer, 4, frame, 8), frame);
      statuses.push(await reader.receive(4, 8).then(() => 0, ({ status }) => status));
    }
    report({ statuses });
  `);
  expect(statuses).toEqual([0, 0, -19]);
});

// A host without cuda_copy would fill GPU memory with memcpy, which the fake driver makes a fault.
test.each([64, 4_000_000])(
  "a GPU frame of %i bytes arrives, staged, where UCX cannot fill GPU memory",
  async (bytes) => {
    const layout = { typestr: "|u1", shape: [bytes], strides: [1] };
    const header = { serializer: "cuda", "sub-header": layout, "num-sub-frames": 1 };
    const [greeting, ...message] = [
      { compression: null, "pickle-protocol": 5 },
      { __Serialized__: 1 },
      header,
    ].map((value) => new Packr({ useRecords: false }).pack(value));
    const hex = (frames: Buffer[]) => frames.map((frame) => frame.toString("hex"));
    const announce = (...lengths: number[]) =>
      descriptorLayout.announce(
        lengths.map((byteLength, at) => ({ byteLength, onDevice: at === 2 })),
      );
    const opening = hex([
      ...announce(greeting.length),
      greeting,
      ...announce(...message.map(({ length }) => length), bytes),
      ...message,
    ]);
    const { intact, stagedBytes } = await runProgram(
      `
      ${RAW_UCX}
      const { contactAddress } = await listen("ucxx://127.0.0.1:0", async (comm) => {
        const host = await (await comm.read()).toHost();
        report({ intact: host.every((byte) => byte === 7), stagedBytes: comm.info.stagedBytes });
      }, { onError: (error) => { throw error; } });
      const peer = rawEndpoint(contactAddress);
      addon.openLane(peer.id, 1, (await peer.receive(0, 16)).readBigUInt64LE(), 7n, false);
      await peer.send(0, ${UCXX_RECORD});
      for (const part of ${JSON.stringify(opening)}) await peer.send(1, Buffer.from(part, "hex"));
      await peer.send(1, Buffer.alloc(${bytes}, 7));
      `,
      { ...fakeCudaEnv(), COMMYARD_UCX__INFINIBAND: "true" },
    );
    expect({ intact, stagedBytes }).toEqual({ intact: true, stagedBytes: bytes });
  },
);
