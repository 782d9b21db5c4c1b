// The same arguments and results on a comm, with no call around them. Replies come in order.
import * as core from "@commyard/core";
import { handlers } from "./trips.mjs";

export { trips } from "./trips.mjs";

export async function listen({ address }) {
  const listener = await core.listen(address, async (comm) => {
    for (;;) await comm.write(handlers.add(await comm.read()));
  });
  return listener.contactAddress;
}

export async function connect(_options, address) {
  const comm = await core.connect(address);
  return { add: (args) => (void comm.write(args), comm.read()) };
}
