import type { CommErrorCode } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/backend";
import { settingsOf } from "@commyard/core/internal";
import type { SchedulerFileContents } from "./contents.ts";
import { greet, type Greeted, type GreetOptions } from "./greet.ts";

/** The live scheduler or rendezvous that wrote a file, with an open comm to it. */
export interface Owner extends Greeted {
  readonly contents: SchedulerFileContents;
  /** The file's, unless the `secret` setting has taken its place. */
  readonly secret: string | undefined;
}

/** What a dead or foreign peer at a stale file's address can cause. */
const STALE_FILE_ERRORS: readonly unknown[] = [
  "ERR_BAD_ADDRESS",
  "ERR_COMM_CLOSED",
  "ERR_CONNECT_FAILED",
  "ERR_CONNECT_TIMEOUT",
  "ERR_HANDSHAKE_TIMEOUT",
  "ERR_MESSAGE_TOO_LARGE",
  "ERR_PROTOCOL",
] satisfies CommErrorCode[];

/** Gives the file's owner, or why the file is stale. */
export async function reachOwner(
  contents: SchedulerFileContents,
  options: GreetOptions,
): Promise<Owner | string> {
  const { address, id } = contents;
  const names = `it names ${quote(address)}`;
  // Whoever can write a file must not be able to lift a secret that the user has set.
  const secret = settingsOf(options).config.secret === null ? contents.secret : undefined;
  const config = secret === undefined ? options.config : { ...options.config, secret };
  let peer: Greeted;
  try {
    peer = await greet(address, { ...options, config });
  } catch (error) {
    if (STALE_FILE_ERRORS.includes(codeOf(error))) return nobodyAnswers(contents);
    if (secret === undefined || codeOf(error) !== "ERR_UNAUTHORIZED") throw error;
    return `${names}, which does not take the file's secret, so it is left from an earlier run`;
  }
  const found = peer.identity.id;
  if (typeof found === "string" && found === (id ?? found)) return { ...peer, contents, secret };
  peer.comm.abort();
  return typeof found === "string"
    ? `${names}, which now belongs to ${quote(found)} and not ${quote(String(id))}, so it is left from an earlier run`
    : `${names}, which is not a scheduler`;
}

export function nobodyAnswers({ address }: SchedulerFileContents): string {
  return `it names ${quote(address)}, where no scheduler answers, so it may be left from an earlier run`;
}
