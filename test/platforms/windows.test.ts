// Windows, under Wine. Wine does not enforce who may open a file or a pipe.
import { cpSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Application } from "../support/application.ts";
import { createAuthority } from "../support/certificates.ts";
import { peerPython, repositoryRoot } from "../support/deps.ts";
import { isPlatformsRun } from "../support/full-run.ts";
import { shownFile } from "../support/manual.ts";
import { WindowsApplication, windowsPath } from "./wine.ts";

const windows = new WindowsApplication([
  "commyard",
  ...(isPlatformsRun ? ["conformance", "ws"] : []),
]);
beforeAll(() =>
  cpSync(join(import.meta.dirname, "programs"), windows.directory, { recursive: true }),
);

const node = (...args: string[]) => windows.output("node", args);
const script = (source: string) => node(windows.write("main.mjs", source).split("/").at(-1)!);
const commyard = (...args: string[]) =>
  node(realpathSync(join(windows.directory, "node_modules/.bin/commyard")), ...args);

test("a Python child answers over a named pipe, and does not outlive a killed parent", async () => {
  expect(await node("orphans.mjs", "kill", "python", "child.py")).toBe("0 of 3 left\n");
}, 180_000);

describe.runIf(isPlatformsRun)("on Windows", { timeout: 600_000 }, () => {
  test("Python's code for Windows is typed", async () => {
    const python = new Application(join(repositoryRoot, "python"));
    const files = readdirSync(join(python.directory, "commyard/_windows"))
      .filter((name) => name.endsWith(".py"))
      .map((name) => `commyard/_windows/${name}`);
    const args = ["-m", "mypy", "--platform=win32", "--follow-imports=silent", ...files];
    expect(await python.output(peerPython(), args)).toContain("Success");
  });

  test.for([
    ["unix", "tcp"],
    ["tls", "tcp"],
    ["tcp", "tcp"],
    ["ws", "ws"],
  ])("%s:// passes the conformance kit", async ([scheme, name]) => {
    const authority = createAuthority();
    onTestFinished(authority.remove);
    const { caFile, cert, key } = authority.issue("localhost");
    const tls = Object.entries({ "ca-file": caFile, cert, key }).map(
      ([setting, file]) => `--set=tls.${setting}=${windowsPath(file)}`,
    );
    const args = ["--scheme", scheme, ...tls];
    const printed = await commyard("conformance", `@commyard/${name}`, ...args);
    expect(printed).toMatch(/^\d\d+ passed/m);
  });

  describe.for([
    "node child.mjs",
    "python child.py",
    "cmd /c node child.mjs",
    "cmd /c python child.py",
  ])("a stuck child run as %s", (command) => {
    test.for(["close", "kill"])("leaves nothing running after a %s", async (ending) => {
      expect(await node("orphans.mjs", ending, ...command.split(" "))).toBe("0 of 3 left\n");
    });
  });

  test("a pool of Python workers outlives a crash and a reload, and its output is UTF-8", async () => {
    windows.write(
      "pool.py",
      `import os, commyard\ncommyard.serve_parent({"say": lambda: print("é 語"), "crash": lambda: os._exit(3)})`,
    );
    const printed = await script(`
      import { spawnServer } from "commyard";
      const onOutput = (line) => console.log(line);
      const pool = await spawnServer("python", ["pool.py"], { workers: 2, onOutput });
      await pool.call("crash").catch((error) => console.log(error.message));
      await pool.reload();
      await pool.call("say");
      await pool.close();`);
    expect(printed).toMatch(/exited with status 3.*\né 語\n$/);
  });

  test("a program that Windows cannot run is refused, with the way to run it", async () => {
    windows.write("serve.cmd", "node child.mjs");
    const printed = await script(`
      import { spawnServer } from "commyard";
      for (const name of ["serve.cmd", "python3.0"])
        await spawnServer(name).catch((error) => console.log(error.code, error.message));`);
    expect(printed).toMatch(/^(ERR_SPAWN_FAILED .*"python" or "py".*"cmd".*\n){2}$/);
  });

  test("Python serves more comms than its select would take", async () => {
    const printed = await script(`
      import { spawn } from "node:child_process";
      import { once } from "node:events";
      import { rpc } from "commyard";
      for (const address of ["tcp://127.0.0.1:0", "unix://"]) {
        const server = spawn("python", ["serve.py", "blocking", address]);
        const contact = String(await once(server.stdout, "data")).trim();
        let total = 0;
        const peers = Array.from({ length: 550 }, () => rpc(contact));
        for (const peer of peers) total += await peer.call("double", { x: 1 });
        await Promise.all(peers.map((peer) => peer.close()));
        server.kill();
        console.log(total);
      }`);
    expect(printed).toBe("1100\n1100\n");
  });

  test("the README's examples run", async () => {
    windows.write("model.py", shownFile("model.py"));
    expect(await script(shownFile("main.mjs").replace("python3", "python"))).toContain("label: 7");

    windows.write(
      "server.mjs",
      shownFile("server.mjs").replace("await l", "export default await l").replace("8786", "0"),
    );
    const client = shownFile("client.mjs").replace(/"auto:.*?"/, "server.contactAddress");
    const both = `import server from "./server.mjs";\n${client}\nawait server.close();`;
    expect(await script(both)).toBe("6220800 tcp\n");
  });

  test("Python serves Node, blocking and on asyncio's default loop", async () => {
    const addresses = ["unix:///tmp/é.sock", "tcp://127.0.0.1:0", "auto://127.0.0.1:0"];
    expect(await node("call-python.mjs", "python", ...addresses)).toMatch(
      /^((blocking|asyncio) (unix|tcp|auto)\n){6}$/,
    );
  });

  test("Python's own tests pass", async () => {
    const files = ["calls", "call_rules", "comms", "threads"].map((name) =>
      windowsPath(join(repositoryRoot, `python/tests/test_${name}.py`)),
    );
    const args = ["-m", "pytest", "-q", "-p", "no:cacheprovider", ...files];
    expect(await windows.output("python", args)).toMatch(/\d\d+ passed/);
  });

  test("a listener admits only who can read its record, and a dialler only such a listener", async () => {
    expect(await node("strangers.mjs")).toBe("");
  });

  test("another user does not find a listener, and may use the same address", async () => {
    windows.write(
      "user.mjs",
      `import { writeFileSync } from "node:fs";
      import { connect, listen } from "commyard";
      const [address, name] = ["unix:///tmp/shared.sock", process.argv[2]];
      await connect(address, { timeoutMs: 300 }).catch((error) => console.log(error.code));
      await listen(address, (comm) => comm.write(name));
      console.log(await (await connect(address)).read());
      if (name === "second") process.exit();
      writeFileSync("listening", "");`,
    );
    void windows.run("node", ["user.mjs", "first"]);
    await vi.waitFor(() => statSync(join(windows.directory, "listening")), { timeout: 120_000 });
    const printed = await windows.output("node", ["user.mjs", "second"], { USER: "second" });
    expect(printed).toBe("ERR_CONNECT_TIMEOUT\nsecond\n");
  });

  test("an address is free once its listener has closed, while its comms go on", async () => {
    const printed = await script(String.raw`
      import { connect, listen } from "commyard";
      for (const address of ["unix://\\\\.\\pipe\\app", "unix:///tmp/app.sock"]) {
        for (const name of ["first", "second"]) {
          const listener = await listen(address, (comm) => comm.write(name));
          console.log(await (await connect(address.toUpperCase().replace("UNIX", "unix"))).read());
          await listener.close();
        }
      }
      await connect("unix://\\\\host\\pipe\\app").catch((error) => console.log(error.code));`);
    expect(printed).toBe("first\nsecond\nfirst\nsecond\nERR_BAD_ADDRESS\n");
  });

  test("doctor passes, and advises nothing that only Linux can do", async () => {
    const printed = await commyard("doctor");
    expect(printed).toMatch(/ok +unix:/);
    expect(printed).not.toMatch(/build-native|Reinstall|commyard-(ucx|cuda)/);
  });

  test("the benchmark of npm start runs", async () => {
    const printed = await commyard("bench", "--quick");
    expect(printed).toMatch(/ tcp +unix\b/);
    expect(printed).not.toContain("not measured");
  });
});
