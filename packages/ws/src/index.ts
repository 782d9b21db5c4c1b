import type { Backend } from "@commyard/core/backend";
import { dial } from "./dial.ts";
import { listen } from "./listen.ts";

export function initialize(): Backend {
  return { dial, listen };
}
