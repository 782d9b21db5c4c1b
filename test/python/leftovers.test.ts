// What becomes of the socket files of listeners that were killed, in either language.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { basename, join } from "node:path";
import { connect } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchDirectory } from "../support/application.ts";
import { peerPython } from "../support/deps.ts";
import { env } from "./support.ts";

const NODE = `import { serve } from "@commyard/rpc";
  console.log((await serve(process.argv[1], {})).contactAddress);`;
const PYTHON = `import commyard, sys
commyard.blocking.serve(sys.argv[1], {}, ready=lambda it: print(it.contact_address, flush=True))`;

async function listener(language: string, address: string, folder: string) {
  const [command, ...args] =
    language === "Node"
      ? [process.execPath, "--input-type=module", "-e", NODE]
      : [peerPython(), "-c", PYTHON];
  const child = spawn(command, [...args, address], { env: { ...env, TMPDIR: folder } });
  const closed = once(child, "close");
  const kill = () => (child.kill("SIGKILL"), closed.then(() => {}));
  onTestFinished(kill);
  const contact = String(await once(child.stdout, "data")).trim();
  return { contact, name: basename(contact), kill };
}

describe.each([
  ["Node", "shm://", "Python"],
  ["Python", "unix://", "Node"],
])("a listener in %s on %s", (language, scheme, other) => {
  test("takes over the path of one that was killed", async () => {
    const folder = scratchDirectory("s");
    const address = scheme + join(folder, "s");
    await (await listener(language, address, folder)).kill();
    await listener(language, address, folder);
    (await connect(address)).abort();
  });

  test("that picks its path removes what killed ones left, and nothing else", async () => {
    const folder = scratchDirectory("s");
    const [live, ...killed] = await Promise.all(
      [language, language, other].map((each) => listener(each, scheme, folder)),
    );
    for (const { kill } of killed) await kill();
    const dead = killed[0].name;
    const like = (random: string) => dead.replace(/\w+\.sock$/, `${random.repeat(10)}.sock`);
    const [noSocket, inContainer, young] = ["a", "b", "c"].map(like);
    const otherHosts = dead.replace(/-\w+-/, "-00000000-");
    fs.writeFileSync(join(folder, noSocket), "");
    fs.linkSync(join(folder, dead), join(folder, otherHosts));
    const server = net.createServer((socket) => socket.destroy());
    onTestFinished(() => void server.close());
    await once(server.listen(join(folder, inContainer)), "listening");
    for (const name of fs.readdirSync(folder)) fs.utimesSync(join(folder, name), 1, 1);
    const brief = net.createServer().listen(join(folder, "brief"));
    fs.renameSync(join(folder, "brief"), join(folder, young));
    brief.close();

    const later = await listener(language, scheme, folder);
    expect(fs.readdirSync(folder).sort()).toEqual(
      [live.name, later.name, noSocket, inContainer, otherHosts, young].sort(),
    );
  });
});
