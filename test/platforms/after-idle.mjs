// node after-idle.mjs ADDRESS
// Large messages before and after a pause in which their pages go back to the system. An adapter that
// still had the old pages registered would deliver to those, and the program would read zeros.
import { setTimeout as sleep } from "node:timers/promises";
import { connect, initialize, listen, release } from "@commyard/core";

await initialize({ protocol: "ucx", config: { require: ["infiniband"] } });
let accept;
const accepted = new Promise((resolve) => (accept = resolve));
const listener = await listen(process.argv[2], accept);
const [near, far] = [await connect(listener.contactAddress), await accepted];
const sent = Buffer.alloc(2 ** 23);
let intact = 0;
for (let trip = 1; trip <= 8; trip++) {
  if (trip === 6) await sleep(15_000);
  const [received] = await Promise.all([far.read(), near.write(sent.fill(trip))]);
  if (received.equals(sent)) intact++;
  release(received);
}
console.log(`${intact} of 8 intact`);
process.exit();
