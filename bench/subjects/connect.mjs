// A trip connects and waits for the handler's first message, so that the listener's work counts.
import * as core from "@commyard/core";

export const listen = async ({ address }) =>
  (await core.listen(address, (comm) => comm.write("ready"))).contactAddress;

export const connect = (_options, address) => ({ address });

export const trips = {
  connect({ address }) {
    const comms = [];
    return {
      async run() {
        comms.push(await core.connect(address));
        await comms.at(-1).read();
      },
      async finish() {
        await Promise.all(comms.map((comm) => comm.close()));
      },
    };
  },
};
