import type { Backend } from "@commyard/core/backend";
import { refuseUnderBun } from "./bun.ts";
import { tcp } from "./tcp.ts";
import { tls } from "./tls/tls.ts";
import { unix } from "./unix.ts";

export function initialize(): Backend {
  return {
    dial: (request) => backendFor(request.scheme).dial(request),
    listen: (request, accept, drop) => backendFor(request.scheme).listen(request, accept, drop),
  };
}

function backendFor(scheme: string): Backend {
  if (scheme !== "tls") return scheme === "unix" ? unix : tcp;
  refuseUnderBun(scheme);
  return tls;
}
