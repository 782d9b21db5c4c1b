import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  attachCluster,
  joinCluster,
  type RendezvousOptions,
  startRendezvous,
} from "@commyard/cluster";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { coded } from "../registry/support.ts";
import { scratchDirectory } from "../support/application.ts";
import { startPython } from "../support/python.ts";
import { application, closeAfterTest, member, members } from "./support.ts";

let folder: string;
let schedulerFile: string;
beforeEach(() => {
  folder = scratchDirectory();
  schedulerFile = `${folder}/s.json`;
});

const rendezvous = async (options: RendezvousOptions = {}) =>
  closeAfterTest(await startRendezvous({ schedulerFile, ...options }));
const contents = () => JSON.parse(readFileSync(schedulerFile, "utf8"));

/** What a rendezvous that was killed leaves. Gives its port. */
async function leaveStaleFile() {
  const earlier = await startRendezvous({ schedulerFile });
  const text = readFileSync(schedulerFile);
  await earlier.close();
  writeFileSync(schedulerFile, text);
  return Number(new URL(earlier.address).port);
}

test("holds the address and the run id, and nothing is left after closing", async () => {
  const started = await rendezvous({ runId: "job-7" });
  expect(contents()).toMatchObject({ address: started.address, run_id: "job-7" });
  expect(readdirSync(folder)).toEqual(["s.json"]);
  await started.close();
  expect(readdirSync(folder)).toEqual([]);
});

test("is read by Python's Dask, which can ask who is there and is refused as a client", async () => {
  const { address } = await rendezvous();
  const [first] = await members(2, { address });
  const python = startPython();
  onTestFinished(python.stop);
  const seen = await python.run(
    `
    import distributed, json
    client = distributed.Client(scheduler_file=path, asynchronous=True, timeout=20)
    try:
        await client
        outcome = "accepted"
    except OSError as error:
        outcome = str(error)
    async with distributed.rpc(json.load(open(path))["address"]) as peer:
        found = await peer.members()
    [outcome, found]`,
    { path: schedulerFile },
  );
  expect(seen).toEqual([expect.stringContaining(`remote=${address}`), first.members]);
});

test.each(["is closed", "belongs to another listener"])(
  "a worker waits through the previous job's file, whose port %s",
  async (state) => {
    const port = await leaveStaleFile();
    if (state !== "is closed") await rendezvous({ port, schedulerFile: undefined });
    const joining = member({ schedulerFile, size: 1 });
    await sleep(500);
    const { address } = await rendezvous();
    expect((await joining).address).toBe(address);
  },
);

test("a worker stays away from a live rendezvous of another run", async () => {
  await rendezvous({ runId: "yesterday" });
  await expect(joinCluster({ schedulerFile, runId: "today", timeoutMs: 500 })).rejects.toThrow(
    'belongs to the run "yesterday", and this process to "today"',
  );
});

test("a file that another run has replaced is not removed", async () => {
  const started = await rendezvous();
  writeFileSync(schedulerFile, JSON.stringify({ ...contents(), id: "another" }));
  await started.close();
  expect(contents().id).toBe("another");
});

test("a worker waits through a missing, empty and partial file", async () => {
  const { address } = await rendezvous({ schedulerFile: undefined });
  const joining = member({ schedulerFile, size: 1 });
  const whole = JSON.stringify({ address });
  for (const text of ["", whole.slice(0, 15), "{}", `\uFEFF${whole}\r\n`]) {
    await sleep(100);
    writeFileSync(schedulerFile, text);
  }
  expect((await joining).address).toBe(address);
});

test.each(["", "{}", '{\n  "type": "Sched'])(
  "a rendezvous replaces the leftover %j",
  async (text) => {
    writeFileSync(schedulerFile, text);
    expect((await rendezvous()).address).toBe(contents().address);
  },
);

test.each(['{"name": "my-app"}', "my notes", "[1]"])(
  "a rendezvous leaves %j alone",
  async (text) => {
    writeFileSync(schedulerFile, text);
    await expect(rendezvous()).rejects.toEqual(coded("ERR_CLUSTER", "is not a scheduler file"));
    expect(readFileSync(schedulerFile, "utf8")).toBe(text);
  },
);

test("of several that start together, one gets the file", async () => {
  await leaveStaleFile();
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => rendezvous({ runId: "job-7" })));
  const winners = outcomes.flatMap((outcome) =>
    outcome.status === "fulfilled" ? outcome.value.address : [],
  );
  expect(winners).toEqual([contents().address]);
  await expect(rendezvous({ runId: "job-7" })).rejects.toThrow(
    'The run "job-7" already has a rendezvous',
  );
  await expect(rendezvous()).rejects.toThrow("which is still running");
});

test("a folder that does not exist is named", async () => {
  await expect(rendezvous({ schedulerFile: `${folder}/absent/s.json` })).rejects.toEqual(
    coded("ERR_CLUSTER", /absent\/s.json.*ENOENT/),
  );
});

test("rank 0 hosts when the file is absent, and the others name it when it never comes", async () => {
  await expect(joinCluster({ schedulerFile, rank: 1, size: 2, timeoutMs: 200 })).rejects.toEqual(
    coded("ERR_CLUSTER", "Missing: rank 0, which hosts the rendezvous"),
  );
  const [host, other] = await members(2, { schedulerFile });
  await host.close();
  await other.finished;
  expect(existsSync(schedulerFile)).toBe(false);
});

test("an address and a file that disagree are both named, and two spellings are not", async () => {
  const { address } = await rendezvous();
  const other = await rendezvous({ schedulerFile: undefined });
  const { status, stderr } = await application().commyard([
    "worker",
    other.address,
    "--scheduler-file",
    schedulerFile,
  ]).done;
  expect(status).toBe(1);
  for (const part of [address, other.address, schedulerFile, "disagree"])
    expect(stderr).toContain(part);
  closeAfterTest(
    await attachCluster({ schedulerFile, address: address.replace("127.0.0.1", "localhost") }),
  );
});
