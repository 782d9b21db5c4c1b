import { checkReply, messagesOf } from "../harness.mjs";

/** The array's last float says which trip it is, and Python answers with that. */
export function array({ last }, bytes) {
  const x = new Float32Array(bytes / 4).fill(1);
  return {
    async run(number) {
      x[x.length - 1] = number;
      checkReply((await last(x)) === number);
    },
  };
}

export function records({ echo }, count) {
  const pages = messagesOf("page-500").map(({ rows }) => rows.slice(0, count));
  return {
    async run(number) {
      const rows = pages[number % pages.length];
      checkReply((await echo(rows))[count - 1].email === rows[count - 1].email);
    },
  };
}

export const items = ({ words }, count) => ({
  async run() {
    const taken = [];
    await words(count, (word) => taken.push(word));
    checkReply(taken[count - 1] === `word ${count - 1}`);
  },
});

export async function tensor({ double }, bytes) {
  const { DeviceBuffer } = await import("@commyard/cuda");
  const x = await DeviceBuffer.from(new Float32Array(bytes / 4).fill(1));
  let reply;
  return {
    async run() {
      reply?.dispose();
      reply = await double(x);
    },
    async finish() {
      checkReply((await reply.toHost()).every((value) => value === 2));
      for (const buffer of [x, reply]) buffer.dispose();
    },
  };
}
