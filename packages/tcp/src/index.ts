import type { Backend } from "@commyard/core/backend";
import { tcp } from "./tcp.ts";
import { tls } from "./tls/tls.ts";
import { unix } from "./unix.ts";

const BY_SCHEME: Readonly<Record<string, Backend>> = { tcp, tls, unix };

export function initialize(): Backend {
  return {
    dial: (request) => (BY_SCHEME[request.scheme] ?? tcp).dial(request),
    listen: (request, accept, drop) =>
      (BY_SCHEME[request.scheme] ?? tcp).listen(request, accept, drop),
  };
}
