// A process starts CUDA only once, so every case runs in processes of its own.
import { fork } from "node:child_process";
import { on, once } from "node:events";

const DEADLINE_MS = 55_000;

/**
 * Runs `body(tools, input)` in a child; child.mjs lists the tools. `body` is sent as text, so it
 * cannot use variables from around it.
 */
export function startChild(body, { env = {}, input } = {}) {
  const child = fork(new URL("child.mjs", import.meta.url), {
    env: { ...process.env, UCX_NET_DEVICES: "lo", ...env },
    execArgv: ["--no-warnings"],
    serialization: "advanced",
    silent: true,
    timeout: DEADLINE_MS,
    killSignal: "SIGKILL",
  });
  let output = "";
  let end;
  child.stdout.on("data", (text) => (output += text));
  child.stderr.on("data", (text) => (output += text));
  child.on("message", (message) => (end ??= message.end));
  const messages = on(child, "message");
  child.send({ source: String(body), input });

  /** `{ result, warnings, pid, output }`, once the child has exited by itself. */
  const done = once(child, "close").then(([code, signal]) => {
    if (code === 0 && end !== undefined) return { ...end, output };
    throw new Error(`The child ended with ${signal ?? code}:\n${output}`);
  });
  done.catch(() => {});
  return {
    done,
    send: (value) => child.send(value),
    /** The next value that the child reports. */
    next: () => Promise.race([messages.next().then(({ value }) => value[0].value), done]),
    kill: () => child.kill("SIGKILL"),
  };
}

export const inChild = (body, options) => startChild(body, options).done;

export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
