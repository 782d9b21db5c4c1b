import { joinCluster, startRendezvous } from "@commyard/cluster";
import { checkReply } from "../harness.mjs";

export const listen = async () => (await startRendezvous()).address;

export const connect = (_options, address) => ({ address });

export const trips = {
  join({ address }, size) {
    let members;
    const join = (_, rank) => joinCluster({ address, rank, size });
    return {
      async run() {
        members = await Promise.all(Array.from({ length: size }, join));
        checkReply(members.at(-1).members.length === size);
      },
      async finish() {
        await Promise.all(members.map((member) => member.close()));
      },
    };
  },
};
