import { join } from "node:path";
import { repositoryRoot } from "../support/deps.ts";
import { isFullRun } from "../support/full-run.ts";

export const packageFolder = (name: string) => join(repositoryRoot, "packages", name);

/** Generous, since a loaded machine starts a dozen child processes slowly. */
export const timeoutMs = 90_000;

/** The cases in which framing, flow control or the end of a link can differ. */
const DATA_PATH = `both-ways early-message empty-frames thresholds large-message many-frames
  no-overtaking full-duplex reuse-after-write transfer slow-reader frequent-pauses
  cancel-started-write close-after-large link-close accepted-link-close abort-is-seen
  abort-settles-send describe oversized-message bad-handshake stranger peer-killed`;

/** `only` for a variant of a backend that runs the whole kit, with any cases of its own. */
export const variantCases = (own = "") =>
  isFullRun ? undefined : `${DATA_PATH} ${own}`.trim().split(/\s+/);
