// The two processes of a subject. Each answers its parent's questions, one at a time.
import { fork } from "node:child_process";
import { once } from "node:events";

/** Runs `file`.mjs of this folder on a subject. */
export function startProcess(file, spec) {
  const child = fork(new URL(`${file}.mjs`, import.meta.url), [JSON.stringify(spec)], {
    execArgv: [...process.execArgv, "--expose-gc"],
    serialization: spec.serialization ?? "json",
  });
  const exited = once(child, "exit");
  return {
    child,
    async ask(question, argument) {
      child.send({ question, argument });
      const [reply] = await Promise.race([once(child, "message"), exited]);
      if (typeof reply !== "object" || reply === null) throw new Error(`${spec.name} has ended.`);
      return reply.answer;
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}

/** Makes this process answer with `answers(subject, spec)`, until its parent leaves. */
export async function obey(answers) {
  const spec = JSON.parse(process.argv[2]);
  const table = answers(await import(`./subjects/${spec.module}.mjs`), spec);
  const answer = async ({ question, argument }) =>
    process.send({ answer: await table[question](argument) });
  process.on("message", (message) => message.question && void answer(message));
  process.on("disconnect", () => process.exit());
}

/** The bytes that JavaScript's heap and buffers hold after a collection. */
export function liveBytes() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
