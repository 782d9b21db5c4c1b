import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const PEER_MAIN = fileURLToPath(new URL("peer-main.mjs", import.meta.url));
const running = new Set();

process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** A child that runs the commands of `main`, under the command `prefix` and with Node's `flags`. */
export function startPeer(backend, { config, prefix = [], flags = [], main = PEER_MAIN } = {}) {
  const settings = JSON.stringify({ backend, config });
  return startCommand([...prefix, process.execPath, ...flags, main, settings]);
}

/** Any program that answers as commands.mjs does. */
export async function startCommand([command, ...rest]) {
  const child = spawn(command, rest, { stdio: ["ignore", "pipe", "inherit", "ipc"] });
  running.add(child);
  const exited = once(child, "exit").finally(() => running.delete(child));
  const closed = once(child, "close");
  const answers = new Map();
  child.on("message", ({ id, result, error }) => {
    if (error === undefined) answers.get(id).resolve(result);
    else answers.get(id).reject(new Error(`peer: ${error}`));
    answers.delete(id);
  });
  void exited.then(([code, signal]) => {
    const error = new Error(`the peer ended with ${signal ?? code}`);
    for (const { reject } of answers.values()) reject(error);
  });

  let lastId = 0;
  const call = (name, argument) =>
    new Promise((resolve, reject) => {
      answers.set(++lastId, { resolve, reject });
      child.send({ id: lastId, name, argument }, (error) => error && reject(error));
    });
  await call("ready");
  return {
    child,
    exited,
    closed,
    call,
    async kill() {
      child.kill("SIGKILL");
      await closed;
    },
  };
}

/** A peer that listens, and treats each comm as `conduct` in conducts.mjs says. */
export async function startListeningPeer(backend, conduct, options = {}) {
  const peer = await startPeer(backend, options);
  return { ...peer, address: await peer.call("listen", { conduct, ...options.listen }) };
}
