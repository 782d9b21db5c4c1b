// What was written for the release means the same today. Scheduler files are in peers.test.ts.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { commandOf } from "../support/release.ts";

const EVERY_KEY = readFileSync(new URL("every-key.yaml", import.meta.url), "utf8");

/** Gives what the release makes of the settings, having checked that today's code agrees. */
async function readByBoth(files: Record<string, string>, env: Record<string, string> = {}) {
  const application = new Application();
  application.write("package.json", { name: "application" });
  for (const [name, text] of Object.entries(files)) application.write(name, text);
  const [released, current] = await Promise.all(
    (["released", "current"] as const).map(async (version) => {
      const args = [commandOf(version), "config", "--json"];
      const { status, stdout, stderr } = await application.run(process.execPath, args, env);
      expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: "" });
      return JSON.parse(stdout).settings;
    }),
  );
  const valuesSet = (settings) =>
    Object.fromEntries(settings.filter((it) => it.isSet).map((it) => [it.key, it.value]));
  expect(valuesSet(current)).toEqual(valuesSet(released));
  return released;
}

test("a file with every released key opens whole", async () => {
  const settings = await readByBoth({ "commyard.yaml": EVERY_KEY });
  expect(settings.filter(({ isSet }) => !isSet)).toEqual([]);
});

test("so do JSON with comments, loosely spelled keys, variables and Dask's settings", async () => {
  const json =
    '\uFEFF{\r\n// Slow links.\r\n"Timeouts.Connect": "2m", "socket_backlog": 64\r\n}\r\n';
  const settings = await readByBoth(
    { "commyard.json": json, "dask/comm.yaml": "distributed:\n  comm:\n    shard: 1MB\n" },
    {
      DASK_CONFIG: "dask",
      DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP: "45",
      COMMYARD_LIMITS__RECEIVE_QUEUE: "1MiB",
    },
  );
  expect(settings.filter(({ isSet }) => isSet)).toHaveLength(5);
});
