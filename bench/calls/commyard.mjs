import { rpc, serve } from "@commyard/rpc";
import { handlers } from "./trips.mjs";

export { trips } from "./trips.mjs";

export const listen = async ({ address }) => (await serve(address, handlers)).contactAddress;

export function connect(_options, address) {
  const peer = rpc(address);
  return {
    add: (args) => peer.call("add", args),
    take: (args) => peer.call("take", args),
    give: (args) => peer.call("give", args),
    flood: () => peer.stream("flood"),
  };
}
