import { release } from "@commyard/core";
import { rpc, serve } from "@commyard/rpc";

export const listen = async (handlers, { address }) =>
  (await serve(address, handlers)).contactAddress;

export function connect(address) {
  const peer = rpc(address);
  return {
    add: (args) => peer.call("add", args),
    flood: () => peer.stream("flood"),
    done: release,
  };
}
