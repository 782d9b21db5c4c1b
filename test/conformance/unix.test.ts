import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join, relative } from "node:path";
import { connect, listen } from "@commyard/core";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { scratchDirectory } from "../support/application.ts";

let folder: string;
let path: string;
beforeEach(() => {
  folder = scratchDirectory("a é");
  path = join(folder, "my.sock");
});

async function serve(name: string, location = path) {
  const listener = await listen(`unix://${location}`, (comm) => comm.write(name));
  onTestFinished(() => listener.close());
  return listener;
}

async function whoListens() {
  await using comm = await connect(`unix://${path}`);
  return await comm.read();
}

test("only the owner may connect whatever the umask, and close leaves no file", async () => {
  const umask = process.umask(0);
  const listener = await serve("first").finally(() => process.umask(umask));
  expect(fs.statSync(path).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(folder)).toEqual(["my.sock"]);
  await listener.close();
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("of two listeners that find a killed process's socket, one takes it over", async () => {
  const script = `require("net").createServer().listen(process.argv[1], () => console.log())`;
  const child = spawn(process.execPath, ["-e", script, path]);
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "close");
  expect(fs.statSync(path).isSocket()).toBe(true);

  const outcomes = await Promise.all(
    ["a", "b"].map((name) =>
      serve(name).then(
        () => name,
        (error) => error.code,
      ),
    ),
  );
  expect(outcomes.toSorted((a, b) => b.length - a.length)).toEqual([
    "ERR_ADDRESS_IN_USE",
    await whoListens(),
  ]);
  expect(fs.readdirSync(folder)).toEqual(["my.sock"]);
});

test.for(["file", "folder", "link"])("a %s at the path is left alone", async (kind) => {
  if (kind === "file") fs.writeFileSync(path, "notes");
  else if (kind === "folder") fs.mkdirSync(path);
  else fs.symlinkSync("elsewhere", path);
  const { ino } = fs.lstatSync(path);
  await expect(serve("first")).rejects.toMatchObject({
    code: "ERR_ADDRESS_IN_USE",
    message: expect.stringContaining("not a socket"),
  });
  expect(fs.lstatSync(path).ino).toBe(ino);
});

test("close does not remove a later listener's socket", async () => {
  const first = await serve("first");
  fs.rmSync(path);
  await serve("second");
  await first.close();
  expect(await whoListens()).toBe("second");
});

test("a relative path is advertised in full", async () => {
  const listener = await serve("first", relative(".", path));
  expect(listener.contactAddress).toBe(`unix://${path}`);
});

test("a missing folder and an over-long path are named", async () => {
  await expect(serve("first", join(folder, "absent/my.sock"))).rejects.toThrow(
    /folder does not exist/,
  );
  await expect(serve("first", join(folder, "é".repeat(50)))).rejects.toThrow(
    /has \d+ bytes, and the limit is 10\d/,
  );
  await expect(connect("unix://")).rejects.toMatchObject({ code: "ERR_BAD_ADDRESS" });
});
