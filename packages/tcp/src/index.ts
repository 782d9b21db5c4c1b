import type { Backend } from "@commyard/core/backend";
import { tcp } from "./tcp.ts";

export function initialize(): Backend {
  return {
    dial: async (request) => (await backendFor(request.scheme)).dial(request),
    listen: async (request, accept, drop) =>
      (await backendFor(request.scheme)).listen(request, accept, drop),
  };
}

/** The others load at first use, since node:tls alone slows every start. */
async function backendFor(scheme: string): Promise<Backend> {
  if (scheme === "tls") return (await import("./tls/tls.ts")).tls;
  if (scheme === "unix") return (await import("./unix.ts")).unix;
  return tcp;
}
