// Files that users have stored mean today what they meant when they were written.
import { readFileSync } from "node:fs";
import { startRendezvous } from "@commyard/cluster";
import { findScheduler } from "@commyard/dask";
import { serve } from "@commyard/rpc";
import { describe, expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { command, fullApplication } from "../support/node-process.ts";

const sample = (name: string) =>
  readFileSync(new URL(`version-1/${name}`, import.meta.url), "utf8");

/** The values that `commyard config` finds set. */
async function valuesOf(files: Record<string, string>, env = {}, application = fullApplication()) {
  for (const [name, text] of Object.entries(files)) application.write(name, text);
  const args = [command, "config", "--json"];
  const { status, stdout, stderr } = await application.run(process.execPath, args, env);
  expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: "" });
  const { settings } = JSON.parse(stdout.replaceAll(application.directory, "<root>"));
  return Object.fromEntries(settings.filter((it) => it.isSet).map((it) => [it.key, it.value]));
}

describe("a settings file of version 1", () => {
  test("opens whole, with every key set", async () => {
    expect(await valuesOf({ "commyard.yaml": sample("every-key.yaml") })).toEqual(
      JSON.parse(sample("every-key.values.json")),
    );
  });

  test("opens whole where no backend is installed, with UCX's values as they were written", async () => {
    const bare = new Application();
    bare.write("package.json", { name: "application" });
    expect(await valuesOf({ "commyard.yaml": sample("every-key.yaml") }, {}, bare)).toEqual({
      ...JSON.parse(sample("every-key.values.json")),
      "ucx.shared-memory": "off",
      "ucx.spin": "50us",
    });
  });

  test("may be JSON with comments and loose keys, beside variables and Dask's settings", async () => {
    const json =
      '\uFEFF{\r\n// Slow links.\r\n"Timeouts.Connect": "2m", "socket_backlog": 64\r\n}\r\n';
    const values = await valuesOf(
      { "commyard.json": json, "dask/comm.yaml": "distributed:\n  comm:\n    shard: 1MB\n" },
      {
        DASK_CONFIG: "dask",
        DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP: "45",
        COMMYARD_LIMITS__RECEIVE_QUEUE: "1MiB",
      },
    );
    expect(values).toEqual({
      shard: "1MB",
      "socket-backlog": 64,
      "timeouts.connect": "2m",
      "timeouts.tcp": "45s",
      "limits.receive-queue": "1MiB",
    });
  });
});

describe("a scheduler file of version 1", () => {
  const stored = JSON.parse(sample("scheduler.json"));
  const fileNaming = (address: string) =>
    new Application().write(
      "scheduler.json",
      sample("scheduler.json").replace(stored.address, address),
    );

  test("opens whole", async () => {
    await using owner = await serve("tcp://127.0.0.1:0", { identity: () => stored });
    const { contents } = await findScheduler(fileNaming(owner.contactAddress));
    expect(contents).toEqual({ ...stored, address: owner.contactAddress });
  });

  test("is left to its owner while that answers, and replaced after", async () => {
    let identity = stored;
    await using owner = await serve("tcp://127.0.0.1:0", { identity: () => identity });
    const options = { schedulerFile: fileNaming(owner.contactAddress), size: 2, host: "127.0.0.1" };
    await expect(startRendezvous(options)).rejects.toThrow(/still running|already has/);
    identity = { ...stored, id: "another" };
    const rendezvous = await startRendezvous(options);
    const { id } = JSON.parse(readFileSync(options.schedulerFile, "utf8"));
    await rendezvous.close();
    expect(id).not.toBe(stored.id);
  });
});
