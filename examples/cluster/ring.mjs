// Passes a message once round a ring of workers. Run it with: commyard launch --workers 4 ring.mjs
import { joinCluster } from "@commyard/cluster";

const cluster = await joinCluster();
const { rank, size } = cluster;
const [next, previous] = await Promise.all([cluster.connect((rank + 1) % size), cluster.accept()]);

if (rank === 0) await next.write({ hops: 1 });
const { hops } = await previous.read();
if (rank === 0) console.log(`${hops} hops over ${next.info.backend}`);
else await next.write({ hops: hops + 1 });

await cluster.barrier();
await cluster.close();
