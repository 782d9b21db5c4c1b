// child_process.fork with advanced serialization. Its channel joins only a parent and its child, so
// the connecting end forks this file as its server.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { type Channel, Mailbox, type Message, serve } from "../channel.ts";

export * as trips from "../traffic.ts";

const THIS_FILE = fileURLToPath(import.meta.url);

export async function connect(): Promise<Channel> {
  const child = fork(THIS_FILE, { serialization: "advanced" });
  child.on("exit", () => process.exit(1));
  await once(child, "message");
  return channelOf(child);
}

function channelOf(end: ChildProcess): Channel {
  const mailbox = new Mailbox();
  end.on("message", (message) => mailbox.push(message as Message));
  let unsent = 0;
  let drained: (() => void) | undefined;
  const sent = () => {
    if (--unsent === 0) drained?.();
  };
  return {
    read: mailbox.read,
    write(message) {
      unsent += 1;
      return end.send(message, sent)
        ? undefined
        : new Promise<void>((resolve) => (drained = resolve));
    },
    transports: ["unix"],
  };
}

if (process.argv[1] === THIS_FILE) {
  serve(channelOf(process as unknown as ChildProcess));
  process.send?.("ready");
}
