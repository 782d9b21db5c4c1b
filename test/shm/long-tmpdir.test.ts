// Batch systems set a TMPDIR in which no socket's path fits.
import fs from "node:fs";
import { join } from "node:path";
import { connect, listen } from "@commyard/core";
import { spawnServer } from "@commyard/rpc";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { scratchDirectory } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";

describe.each([65, 72, 200])("with a TMPDIR of %i bytes", (length) => {
  beforeEach(() => {
    const parent = scratchDirectory("é");
    const folder = join(parent, "x".repeat(length - Buffer.byteLength(parent) - 1));
    fs.mkdirSync(folder);
    vi.stubEnv("TMPDIR", folder);
  });
  afterEach(() => void vi.unstubAllEnvs());

  test.each(["shm", "unix"])("%s:// picks a path that only its owner can use", async (scheme) => {
    const listener = await listen(`${scheme}://`, (comm) => comm.write("hello"));
    const path = listener.contactAddress.slice(`${scheme}://`.length);
    await using comm = await connect(listener.contactAddress);
    expect(await comm.read()).toBe("hello");
    expect(fs.statSync(path).mode & 0o777).toBe(0o600);
    expect(path.startsWith(process.env.TMPDIR!)).toBe(length <= 65);
    await listener.close();
    expect(fs.existsSync(path)).toBe(false);
  });

  test("auto:// moves to shm", async () => {
    await using listener = await listen("auto://127.0.0.1:0", () => {});
    await using comm = await connect(listener.contactAddress);
    expect(comm.info.backend).toBe("shm");
  });

  test("spawnServer's child is offered shm, and answers", async () => {
    const child = `
      import { serveParent } from "@commyard/rpc";
      const offered = process.env.COMMYARD_PARENT;
      await serveParent({ offered: () => offered });`;
    const args = ["--input-type=module", "--eval", child];
    await using server = await spawnServer(process.execPath, args, { cwd: repositoryRoot });
    expect(await server.call("offered", {})).toMatch(/^shm:/);
  });
});
