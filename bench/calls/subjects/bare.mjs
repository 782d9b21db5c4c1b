// The same arguments and results on a comm, with no call around them. Replies come in order.
import * as core from "@commyard/core";

export async function listen({ add }, { address }) {
  const listener = await core.listen(address, async (comm) => {
    for (;;) await comm.write(add(await comm.read()));
  });
  return listener.contactAddress;
}

export async function connect(address) {
  const comm = await core.connect(address);
  return { add: (args) => (void comm.write(args), comm.read()) };
}
