// Passes an array from each worker to the next. Run it with: commyard launch --workers 4 ring.mjs
import { joinCluster } from "@commyard/cluster";

const cluster = await joinCluster();
const { rank, size } = cluster;
const [next, previous] = await Promise.all([cluster.connect((rank + 1) % size), cluster.accept()]);

// Each worker reads while it writes. If all wrote first, large messages would stall the whole ring.
const data = new Float32Array(Number(process.argv[2] ?? 1024)).fill(rank);
const [received] = await Promise.all([previous.read(), next.write(data)]);
if (received[0] !== previous.peerRank)
  throw new Error(`Rank ${previous.peerRank} sent another's data`);

await cluster.barrier();
if (rank === 0) console.log(`${size} hops over ${next.info.backend}`);
await cluster.close();
