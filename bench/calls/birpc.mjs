// birpc over the channel of child_process.fork, with no timer for each call.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createBirpc } from "birpc";
import { handlers } from "./trips.mjs";

export { trips } from "./trips.mjs";

const over = (channel) => ({
  post: (data) => channel.send(data),
  on: (receive) => channel.on("message", receive),
  timeout: -1,
});

export async function connect({ serialization }) {
  const child = fork(import.meta.filename, { serialization }).on("exit", () => process.exit(1));
  await once(child, "message");
  const { add, take, give } = createBirpc({}, over(child));
  return { add, take, give };
}

if (process.argv[1] === import.meta.filename) {
  createBirpc(handlers, over(process));
  process.send("ready");
}
