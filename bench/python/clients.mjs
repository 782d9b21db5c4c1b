// Node's ends of servers.py. Each gives `last(array)`, `echo(rows)` and `words(count, take)`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { root } from "../harness.mjs";

export * as trips from "./trips.mjs";

const SCRIPT = join(import.meta.dirname, "servers.py");
const PEERS = { pipe, json_lines: jsonLines, fastapi, grpcio };

const bytesOf = (x) => Buffer.from(x.buffer, x.byteOffset, x.byteLength);

export const connect = (options) => (PEERS[options.server] ?? commyard)(options);

async function commyard({ python, server }) {
  const { spawnServer } = await import("@commyard/rpc");
  const paths = [join(root, "python"), process.env.PYTHONPATH ?? []].flat();
  const env = { ...process.env, PYTHONPATH: paths.join(delimiter) };
  const child = await spawnServer(python, [SCRIPT, server], { env });
  return {
    last: (x) => child.call("last", { x }),
    echo: (rows) => child.call("echo", { rows }),
    async words(count, take) {
      for await (const word of child.stream("words", { count })) take(word);
    },
    double: (x) => child.call("double", { x }),
  };
}

function start({ python, server }, ...args) {
  const child = spawn(python, [SCRIPT, server, ...args], { stdio: ["pipe", "pipe", "inherit"] });
  return child.on("exit", () => process.exit(1));
}

/** Starts a server on a Unix socket, and gives the socket's path. */
async function startOnSocket(options) {
  const folder = mkdtempSync(join(tmpdir(), "commyard-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  await once(start(options, join(folder, "socket")).stdout, "data");
  return join(folder, "socket");
}

function pipe(options) {
  const { stdin, stdout } = start(options);
  let answer;
  // An answer has 4 bytes, which a pipe never splits.
  stdout.on("data", (reply) => answer(reply.readFloatLE()));
  return {
    last(x) {
      const head = Buffer.allocUnsafe(4);
      head.writeUInt32LE(x.byteLength);
      stdin.cork();
      stdin.write(head);
      stdin.write(bytesOf(x));
      stdin.uncork();
      return new Promise((resolve) => (answer = resolve));
    },
  };
}

function readJsonLines(stream, take) {
  let rest = "";
  return stream.setEncoding("utf8").on("data", (text) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) take(JSON.parse(line));
  });
}

function jsonLines(options) {
  const { stdin, stdout } = start(options);
  let answer;
  readJsonLines(stdout, (value) => answer(value));
  const ask = (request, listener) => {
    answer = listener;
    stdin.write(`${JSON.stringify(request)}\n`);
  };
  return {
    echo: (rows) => new Promise((resolve) => ask({ rows }, resolve)),
    words: (count, take) =>
      new Promise((resolve) =>
        ask({ count }, (word) => {
          take(word);
          if (--count === 0) resolve();
        }),
      ),
  };
}

async function fastapi(options) {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const socketPath = await startOnSocket(options);
  const post = (path, body) =>
    new Promise((resolve, reject) => {
      const request = http.request({ socketPath, path, method: "POST", agent }, resolve);
      request.on("error", reject).end(body);
    });
  async function bodyOf(reply) {
    const chunks = [];
    reply.on("data", (chunk) => chunks.push(chunk));
    await once(reply, "end");
    return Buffer.concat(chunks);
  }
  return {
    last: async (x) => (await post("/last", bytesOf(x)).then(bodyOf)).readFloatLE(),
    echo: async (rows) => JSON.parse(await post("/echo", JSON.stringify(rows)).then(bodyOf)),
    words: async (count, take) =>
      once(readJsonLines(await post("/words", `${count}`), take), "end"),
  };
}

async function grpcio(options) {
  const { connectClient, unary } = await import("../subjects/grpc.mjs");
  const { pack, unpack } = await import("msgpackr");
  const client = await connectClient(`unix:${await startOnSocket(options)}`);
  return {
    last: unary(client, "/bench/last", bytesOf, (reply) => reply.readFloatLE()),
    echo: unary(client, "/bench/echo", pack, unpack),
    words: (count, take) =>
      once(
        client.makeServerStreamRequest("/bench/words", pack, unpack, count).on("data", take),
        "end",
      ),
  };
}
