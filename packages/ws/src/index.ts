import type { Backend } from "@commyard/core/backend";
import { refuseUnderBun } from "@commyard/tcp/internal";
import { dial } from "./dial.ts";
import { listen } from "./listen.ts";

export function initialize(): Backend {
  refuseUnderBun("ws");
  return { dial, listen };
}
