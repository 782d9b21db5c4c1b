// Maps a Python function over 1,000 inputs, shows progress and collects a table. It needs
// @commyard/arrow here, and pandas and pyarrow on the workers: node sweep.mjs scheduler.json
import { connectClient } from "@commyard/dask";

const client = await connectClient({ schedulerFile: process.argv[2] });
try {
  const angles = Array.from({ length: 1000 }, (_, index) => index * 0.09);
  const throws = await client.map("ballistics.throw", angles, { kwargs: { speed: 30 } });
  // The rows stay on the cluster until they are one table.
  const frame = await client.submit("pandas.DataFrame", [throws]);

  let done = 0;
  for await (const future of client.asCompleted(throws)) {
    if (future.status !== "finished") await future.result(); // Throws the task's exception.
    if (++done % 100 === 0) console.error(`${done}/${throws.length}`);
  }

  const table = await frame.result();
  const best = table.toArray().reduce((a, b) => (b.distance > a.distance ? b : a));
  console.log(`${table.numRows} rows of ${table.schema.names.join(", ")}`);
  console.log(
    `The longest throw is ${best.distance.toFixed(1)} m, at ${best.angle.toFixed(1)} degrees`,
  );
} finally {
  await client.close();
}
