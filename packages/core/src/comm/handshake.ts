import type { Link } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import { type CommContext, LinkComm } from "./comm.ts";
import type { Comm } from "./types.ts";
import { waitFor } from "../waits.ts";

export type { CommContext };

/** Runs the handshake under its own deadline. On any failure the link is aborted. */
export async function establishComm(
  link: Link,
  context: CommContext,
  signal?: AbortSignal,
): Promise<Comm> {
  const comm = new LinkComm(link, context);
  const timeoutMs = context.config.timeouts.handshake;
  let deadline: NodeJS.Timeout | undefined;
  const expired = new Promise<never>((_resolve, reject) => {
    // The extra turn reads what arrived while this process was too busy to look.
    const expire = (): void => reject(handshakeTimeout(comm, timeoutMs));
    deadline = setTimeout(() => setImmediate(expire), timeoutMs);
  });
  try {
    await waitFor(Promise.race([comm.handshake(), expired]), "The handshake", signal);
    checkRequiredTransports(comm, context);
    comm.open();
    return comm;
  } catch (error) {
    comm.abort();
    if (error instanceof CommError) throw error;
    const message = `The handshake with ${comm.peerAddress} failed: ${messageOf(error)}.`;
    throw new CommError("ERR_COMM_CLOSED", message, { cause: error });
  } finally {
    clearTimeout(deadline);
  }
}

function handshakeTimeout(comm: Comm, timeoutMs: number): CommError {
  return new CommError(
    "ERR_HANDSHAKE_TIMEOUT",
    `The connection with ${comm.peerAddress} opened, but the handshake did not finish within ` +
      `${timeoutMs} ms. The peer is busy or speaks another protocol; check its scheme, or raise ` +
      "timeouts.handshake.",
  );
}

function checkRequiredTransports(comm: Comm, context: CommContext): void {
  const { config, transportFamilies: families = {} } = context;
  const names = config.require.filter((name) => name !== "no-staging");
  if (names.length === 0) return;
  const { transports } = comm.info;
  const missing = names.filter((name) => {
    const family = Object.hasOwn(families, name) ? families[name] : undefined;
    return !transports.some((used) => used === name.replaceAll("-", "_") || family?.test(used));
  });
  if (missing.length === 0) return;
  throw new CommError(
    "ERR_TRANSPORT_REQUIRED",
    `The comm with ${comm.peerAddress} would run on ${transports.join(", ")}, but "require" asks ` +
      `for ${missing.join(", ")}. Run "commyard doctor" on both hosts, or drop the requirement.`,
  );
}
