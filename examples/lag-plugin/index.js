// lag://: tcp:// that delays each message on its way out, and can record the traffic.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { wrapLink } from "@commyard/core/backend";

export async function initialize({ config, backend }) {
  const { delay, log } = config.plugins.lag;
  const tcp = await backend("tcp");

  function layer(link) {
    const record = (event, frames) => {
      if (log === null) return;
      const sizes = frames.map((frame) => frame.byteLength);
      const entry = { at: Date.now(), event, peer: link.describe().peerLocation, sizes };
      appendFileSync(log, `${JSON.stringify(entry)}\n`);
    };
    return wrapLink(link, {
      async send(frames, next) {
        await sleep(delay, undefined, { ref: false });
        record("sent", frames);
        await next(frames);
      },
      receive(frames, next) {
        record("received", frames);
        next(frames);
      },
      describe: (inner) => ({ ...inner, details: { ...inner.details, delayMs: delay } }),
    });
  }

  return {
    dial: async (request) => layer(await tcp.dial(request)),
    listen: (request, accept, drop) => tcp.listen(request, (link) => accept(layer(link)), drop),
  };
}
