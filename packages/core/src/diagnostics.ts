import { channel } from "node:diagnostics_channel";
import type { Warning } from "./contract.ts";
import { threadState } from "./thread-state.ts";

/** Every channel that core publishes on. */
export const channels = {
  connectRetry: channel("commyard:connect:retry"),
  commOpen: channel("commyard:comm:open"),
  commClose: channel("commyard:comm:close"),
  listenerOpen: channel("commyard:listener:open"),
  listenerClose: channel("commyard:listener:close"),
  listenerError: channel("commyard:listener:error"),
  warning: channel("commyard:warning"),
};

const alreadyWarned = threadState("warnings.v1", () => new Set<string>());

/** Emits a process warning, once for each code and subject. */
export function warn(warning: Warning): void {
  const key = `${warning.code}:${warning.subject ?? ""}`;
  if (alreadyWarned.has(key)) return;
  alreadyWarned.add(key);
  channels.warning.publish(warning);
  process.emitWarning(warning.message, {
    code: warning.code,
    type: warning.deprecation === true ? "DeprecationWarning" : "CommyardWarning",
  });
}
