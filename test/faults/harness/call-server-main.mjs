// The server of the scenario `calls`. It logs each call that it starts, where a kill cannot undo it.
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { serve } from "@commyard/rpc";
import { openRegistry } from "./backends.mjs";
import { obey } from "./commands.mjs";
import { descriptors, memory } from "./resources.mjs";

const registry = await openRegistry(JSON.parse(process.argv[2]).backend);

obey({
  ready() {},
  async serve({ address, log }) {
    const logged = (handler) => (args) => (appendFileSync(log, `${args.tag}\n`), handler(args));
    const handlers = {
      echo: logged((args) => args),
      relay: logged(({ items }) => items),
      wait: (_args, { signal }) => once(signal, "abort"),
    };
    return (await serve(address, handlers, { registry })).contactAddress;
  },
  usage: () => ({ descriptors: descriptors() }),
  liveMiB: async () => (await memory()).live,
});
