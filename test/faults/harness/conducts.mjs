// What one end of a comm can be told to do. Each gets the comm and the command's other fields.
import { release } from "@commyard/core";
import { readFlow, sparseFrame, writeFlow } from "./traffic.mjs";

export const block = (milliseconds) =>
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

export const conducts = {
  echo: async (comm) => {
    for await (const message of comm) {
      if (message.blockMs !== undefined) block(message.blockMs);
      await comm.write(message);
      release(message);
    }
  },

  /** Writes and reads at once, for as long as the comm lasts. */
  duplex: (comm, { flow }) => Promise.all([writeFlow(comm, flow), readFlow(comm, flow)]),

  write: (comm, { flow }) => writeFlow(comm, flow),

  writeSparse: (comm, { bytes }) => comm.write(sparseFrame(bytes)),

  read: (comm, { flow }) => readFlow(comm, flow),

  /** Reads late, and takes a lost comm as the end. */
  async readAfter(comm, { flow, blockMs }) {
    block(blockMs);
    await readFlow(comm, flow).catch((error) => {
      if (error.code !== "ERR_COMM_CLOSED") throw error;
    });
  },

  async writeAndClose(comm, { flow, count }) {
    await writeFlow(comm, flow, count);
    await comm.close();
  },

  ignore() {},
};
