// Hands a Float32Array to a Dask cluster and prints what Python makes of it.
// Run it beside compute.py: node tensor.mjs scheduler.json
import { connectClient } from "@commyard/dask";

const client = await connectClient({ schedulerFile: process.argv[2] });
try {
  const inputs = await client.queue("inputs");
  const results = await client.queue("results");

  await inputs.put(await client.scatter(Float32Array.of(1, 2, 3, 4)));
  console.log(await client.gather(await results.get()));
} finally {
  await client.close();
}
