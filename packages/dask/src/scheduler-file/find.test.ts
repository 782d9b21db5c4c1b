import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { findScheduler } from "./find.ts";
import { serve } from "@commyard/rpc";

const folder = mkdtempSync(join(tmpdir(), "commyard-scheduler-file-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

function fileWith(text?: string) {
  const path = join(folder, `${files++}.json`);
  if (text !== undefined) writeFileSync(path, text);
  return path;
}

async function scheduler(id: string) {
  const server = await serve("tcp://127.0.0.1:0", { identity: () => ({ id }) });
  onTestFinished(() => server.close());
  const address = server.contactAddress;
  return { server, address, json: JSON.stringify({ id, address }, null, 2) };
}

test("waits through a missing, empty and partial file", async () => {
  const { address, json } = await scheduler("a");
  const path = fileWith();
  const found = findScheduler(path);
  for (const text of ["", json.slice(0, 20), "{}", `\uFEFF${json.replaceAll("\n", "\r\n")}`]) {
    await sleep(60);
    writeFileSync(path, text);
  }
  expect(await found).toEqual({ address, contents: { id: "a", address }, identity: { id: "a" } });
});

test("waits through a file whose port is closed or has a new owner", async () => {
  const [dead, stranger, live] = [await scheduler("a"), await scheduler("b"), await scheduler("c")];
  await dead.server.close();
  const path = fileWith(dead.json);
  const found = findScheduler(path);
  for (const text of [JSON.stringify({ id: "a", address: stranger.address }), live.json]) {
    await sleep(300);
    writeFileSync(path, text);
  }
  expect((await found).address).toBe(live.address);
});

test("the deadline's error says what stood in the way", async () => {
  const [dead, live] = [await scheduler("a"), await scheduler("b")];
  await dead.server.close();
  const cases = [
    [undefined, "does not exist"],
    ["{", "not complete JSON"],
    [dead.json, "no scheduler answers"],
    [JSON.stringify({ id: "a", address: live.address }), 'now belongs to "b"'],
    [JSON.stringify({ address: live.address, run: 1 }), "it is of run 1"],
  ];
  const reject = ({ run }) => (run === undefined ? undefined : `it is of run ${run}`);
  await Promise.all(
    cases.map(([text, why]) =>
      expect(findScheduler(fileWith(text), { timeoutMs: 2000, reject })).rejects.toMatchObject({
        code: "ERR_CONNECT_TIMEOUT",
        message: expect.stringContaining(why!),
      }),
    ),
  );
});

test("what waiting cannot mend fails at once, and the wait can be cancelled", async () => {
  await expect(findScheduler(folder)).rejects.toThrow("EISDIR");
  await expect(findScheduler(fileWith('{"address": "nope://a"}'))).rejects.toMatchObject({
    code: "ERR_UNKNOWN_PROTOCOL",
  });
  const signal = AbortSignal.timeout(20);
  await expect(findScheduler(fileWith(), { signal })).rejects.toMatchObject({
    code: "ERR_ABORTED",
  });
});
