import { chmodSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { connect, listen } from "@commyard/core";
import { expect, test } from "vitest";
import { coded, echo } from "../registry/support.ts";
import { fullApplication, command } from "../support/node-process.ts";

const secret = "Zq7-correct-horse-battery";
const application = fullApplication();
const commyard = (args, env?) => application.run(process.execPath, [command, ...args], env);

function secretFile(name, content) {
  const file = application.write(name, "");
  writeFileSync(file, content);
  return `file:${file}`;
}

test("a file with a byte order mark and CRLF holds the same secret as the text", async () => {
  const config = { secret: secretFile("windows.secret", `\uFEFF${secret}\r\n`) };
  await using listener = await listen("inproc://", echo, { config });
  await using comm = await connect(listener.contactAddress, { config: { secret } });
  expect(comm.closed).toBe(false);
});

test.for([
  [
    "an absent file",
    () => `file:${application.directory}/absent`,
    /absent.* cannot be read: ENOENT/,
  ],
  ["a folder", () => `file:${application.directory}`, /not a plain file/],
  ["an empty file", () => secretFile("empty", "\n"), /is empty/],
  ["a file of random bytes", () => secretFile("binary", Buffer.of(0xff, 0xfe, 0x80)), /not UTF-8/],
  ["a path without file:", () => application.write("bare", secret), /A path needs that prefix/],
  ["empty text", () => " ", /Bad value \(hidden\) for secret/],
  ["a number", () => 12345678, /Bad value \(hidden\) for secret/],
])("%s is refused before a port opens", async ([, value, why]) => {
  await expect(listen("tcp://127.0.0.1:0", echo, { config: { secret: value() } })).rejects.toEqual(
    coded("ERR_BAD_CONFIG", why),
  );
});

test("a short secret, an empty variable and a file that all may read are each warned of", async () => {
  const file = `${tmpdir()}/commyard-${process.pid}.secret`;
  writeFileSync(file, "short");
  chmodSync(file, 0o644);
  const { stderr } = await application.node(
    `import { rmSync } from "node:fs";
    import { listen } from "@commyard/core";
    const file = ${JSON.stringify(file)};
    await (await listen("inproc://", () => {}, { config: { secret: "file:" + file } }).finally(() => rmSync(file))).close();`,
    { COMMYARD_SECRET: "" },
  );
  expect(stderr).toMatch(
    /COMMYARD_SECRET is empty.*COMMYARD_SECRET_EXPOSED.*COMMYARD_WEAK_SECRET/s,
  );
});

test.for([
  ["config", ["config"], { COMMYARD_SECRET: secret }, /secret +\(hidden\)/],
  ["config --json", ["config", "--json"], { COMMYARD_SECRET: secret }, /\(hidden\)/],
  [
    "a misspelt variable",
    ["config"],
    { COMMYARD_SECRET_FILE: secret },
    /Did you mean COMMYARD_SECRET\?/,
  ],
  [
    "a variable that looks like a list",
    ["config"],
    { COMMYARD_SECRET: `["${secret}"]` },
    /Bad value/,
  ],
  ...["*", "!", "[", '"'].map((start) => [
    `YAML in which it starts with ${start}`,
    ["config"],
    {
      COMMYARD_CONFIG: application.write(
        `${start.charCodeAt(0)}.yaml`,
        `secret: ${start}${secret}\n`,
      ),
    },
    /Cannot read the settings/,
  ]),
])("%s does not show the secret", async ([, args, env, expected]) => {
  const { stdout, stderr } = await commyard(args, env);
  expect(stdout + stderr).toMatch(expected);
  expect(stdout + stderr).not.toContain("horse");
});

/** Prints whether the secret is in a command line, and what a stranger gets from each port. */
const WITNESS = `
  import { readFileSync } from "node:fs";
  import { connect } from "@commyard/core";
  export async function witness(pid, addresses) {
    const shown = readFileSync("/proc/" + pid + "/cmdline", "utf8").includes("horse");
    const strangers = addresses.map((address) => connect(address, { config: { secret: null } }).catch((error) => error.code));
    console.log(shown, ...(await Promise.all(strangers)));
  }`;
application.write("witness.mjs", WITNESS);
const CLOSED = "false ERR_UNAUTHORIZED ERR_UNAUTHORIZED\n";

test("launch closes its rendezvous and its workers with it, and keeps it out of their command lines", async () => {
  application.write(
    "program.mjs",
    `import { joinCluster } from "@commyard/cluster";
    import { witness } from "./witness.mjs";
    const cluster = await joinCluster();
    await witness(process.pid, [process.env.COMMYARD_SCHEDULER_ADDRESS, cluster.members[0].address]);
    await cluster.barrier();
    await cluster.close();`,
  );
  const { stdout, stderr, status } = await commyard([
    "launch",
    "--workers",
    "2",
    "--set",
    `secret=${secret}`,
    "program.mjs",
  ]);
  expect({ stdout, status }).toEqual({ stdout: CLOSED.repeat(2), status: 0 });
  expect(stderr).not.toContain("horse");
  expect(stderr).toMatch(/COMMYARD_SECRET_EXPOSED.*on the command line/);
});

test("so does LocalCluster, and a member with another secret gives up at once", async () => {
  const { stdout } = await application.node(`
    import { joinCluster, LocalCluster } from "@commyard/cluster";
    import { witness } from "./witness.mjs";
    const cluster = await LocalCluster.start({ workers: 1, config: { secret: "${secret}" } });
    const [{ pid, address }] = cluster.members;
    await witness(pid, [cluster.address, address]);
    await (await cluster.connect(0)).close();
    const config = { secret: "some other secret entirely" };
    console.log(await joinCluster({ address: cluster.address, config }).catch((error) => error.code));
    await cluster.close();`);
  expect(stdout).toBe(`${CLOSED}ERR_UNAUTHORIZED\n`);
});
