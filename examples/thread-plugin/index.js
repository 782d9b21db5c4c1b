// thread://THREAD_ID/NAME: a MessagePort between two threads of one process.
import { randomUUID } from "node:crypto";
import { MessageChannel, postMessageToThread, threadId } from "node:worker_threads";
import { CommError, messageLink } from "@commyard/core/backend";

const listeners = new Map();
const fresh = () => `${threadId}/${randomUUID()}`;

/** Takes a dialler's port. A throw here rejects that dial, even in another thread. */
function arrive({ port, from, to }) {
  if (!listeners.has(to)) throw new Error(`nothing listens at ${to}`);
  listeners.get(to)(linkOf(port, to, from));
}
process.on("workerMessage", (message) => message?.threadDial && arrive(message.threadDial));

function threadOf(location) {
  if (/^\d+\/[^/]+$/.test(location)) return parseInt(location);
  throw new CommError("ERR_BAD_ADDRESS", "Write the address as thread://THREAD_ID/NAME.");
}

function linkOf(port, localLocation, peerLocation) {
  return messageLink({
    open: ({ receive, end }) => port.on("message", receive).on("close", end).unref(),
    send: (packet) => port.postMessage(packet, [packet.buffer]),
    close: () => port.close(),
    describe: () => ({ localLocation, peerLocation, transports: ["message-port"] }),
  });
}

export const initialize = () => ({
  async dial({ location }) {
    const thread = threadOf(location);
    const { port1, port2 } = new MessageChannel();
    const threadDial = { port: port2, from: fresh(), to: location };
    try {
      if (thread === threadId) arrive(threadDial);
      else await postMessageToThread(thread, { threadDial }, [port2]);
      return linkOf(port1, threadDial.from, location);
    } catch (error) {
      port1.close();
      throw error;
    }
  },

  async listen(request, accept) {
    const location = request.location || fresh();
    if (threadOf(location) !== threadId) {
      throw new CommError("ERR_BAD_ADDRESS", `This thread listens at thread://${threadId}/NAME.`);
    }
    if (listeners.has(location)) throw new CommError("ERR_ADDRESS_IN_USE", "Choose another name.");
    listeners.set(location, accept);
    return { location, close: async () => void listeners.delete(location) };
  },
});
