import { type NDArray, Opaque, release } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { parsePickle } from "@commyard/core/internal";
import type { HeldKey } from "../held-keys.ts";
import { byKeyId, idOf } from "../keys.ts";
import { ignore } from "../polling.ts";
import {
  attempt,
  type Fetch,
  fetchThroughWorkers,
  opened,
  type Outcome,
  unsendableError,
} from "./convert.ts";
import { isNode } from "./pickle-nodes.ts";
import { replaceIn } from "./walk.ts";

/** Types that a second try with msgpack would not help. */
const BEYOND_MSGPACK = /^(pandas|numpy(?!\.linalg))\./;
/** From these sizes, a value of the class comes faster if its worker packs it. */
const PACKED_FROM_BYTES = new Map([
  // Dask would make a frame of each item.
  ["builtins.list", 256 * 1024],
  // Dask would cut it into shards, which Node must copy to join.
  ["numpy.ndarray", 64 * 1024 * 1024],
]);

/** Fetches finished keys, and adds to `fetch.outcomes`. */
export async function fetchValues(keys: readonly HeldKey[], fetch: Fetch): Promise<void> {
  // This is only an optimization, so a key for which it fails is fetched the usual way.
  if (fetch.converts) await fetchThoseBestPacked(keys, fetch).catch(ignore);
  const unread: HeldKey[] = [];
  const open = (held: HeldKey, sent: unknown, isLastTry: boolean): void => {
    let left: Opaque | undefined;
    const outcome = attempt(() =>
      replaceIn(sent, (part) => {
        if (!(part instanceof Opaque)) return undefined;
        const value = opened(part, !fetch.converts);
        if (value === part && !isLastTry && mayYetBeRead(part, fetch)) left ??= part;
        return value;
      }),
    );
    if (left !== undefined || (fetch.converts && holdsTextArray(outcome))) {
      release(outcome);
      unread.push(held);
    } else if (sent instanceof Opaque && sent.error !== undefined) {
      fetch.outcomes.set(held, { error: unsendableError(held.key, sent.error) });
    } else fetch.outcomes.set(held, outcome);
  };

  const { serializers } = fetch.session;
  const rest = keys.filter((held) => !fetch.outcomes.has(held));
  await fetchAsSent(rest, serializers, fetch, (held, sent) => open(held, sent, false));
  if (fetch.converts) return fetchThroughWorkers(unread, fetch);
  // msgpack takes subclasses of Python's own types, which a pickle only names. It is not tried
  // first, since it also makes Dask send a frame for each item of every list.
  const withMsgpack = serializers.toSpliced(-1, 0, "msgpack");
  await fetchAsSent(unread, withMsgpack, fetch, (held, sent) => open(held, sent, true));
}

/** Node reads an array of strings as code points, and its worker makes strings of it. */
function holdsTextArray(outcome: Outcome): boolean {
  let found = false;
  replaceIn("value" in outcome && outcome.value, (part) => {
    const { data, dtype } = part as Partial<NDArray>;
    found ||= data instanceof Uint32Array && typeof dtype === "string" && dtype.startsWith("<U");
  });
  return found;
}

function mayYetBeRead({ serializer, typeName }: Opaque, { converts }: Fetch): boolean {
  if (converts) return !typeName.startsWith("pyarrow.lib.") || serializer === "pickle";
  return serializer === "pickle" && !BEYOND_MSGPACK.test(typeName);
}

/** Decides by the class that the scheduler reported when the task finished. */
async function fetchThoseBestPacked(keys: readonly HeldKey[], fetch: Fetch): Promise<void> {
  const classes = keys.map(({ report }) => {
    const parsed = attempt(() => report?.type instanceof Uint8Array && parsePickle(report.type));
    return "value" in parsed && isNode(parsed.value) ? parsed.value.className : "";
  });
  const sized = keys.filter((_, at) => PACKED_FROM_BYTES.has(classes[at]!)).map(({ key }) => key);
  const { session, signal } = fetch;
  const sizes = byKeyId(
    sized.length === 0
      ? {}
      : await session.scheduler.call("nbytes", { keys: sized, summary: false }, { signal }),
  );
  const isBestPacked = ({ id }: HeldKey, at: number) =>
    classes[at]!.startsWith("pandas.") ||
    (sizes.get(id) ?? 0) > (PACKED_FROM_BYTES.get(classes[at]!) ?? Infinity);
  await fetchThroughWorkers(keys.filter(isBestPacked), fetch);
}

async function fetchAsSent(
  keys: readonly HeldKey[],
  serializers: readonly string[],
  fetch: Fetch,
  receive: (held: HeldKey, sent: unknown) => void,
): Promise<void> {
  if (keys.length === 0) return;
  const again = (some: readonly HeldKey[]) => fetchAsSent(some, serializers, fetch, receive);
  const request = { keys: keys.map(({ key }) => key), serializers };
  let reply;
  try {
    reply = await fetch.session.scheduler.call("gather", request, { signal: fetch.signal });
  } catch (error) {
    if (codeOf(error) !== "ERR_MESSAGE_TOO_LARGE") throw error;
    if (keys.length === 1) return fetchInOnePiece(keys[0]!, error, fetch);
    await again(keys.slice(0, keys.length >> 1));
    return again(keys.slice(keys.length >> 1));
  }
  if (reply.status === "OK") {
    const values = byKeyId(reply.data);
    for (const held of keys) if (values.has(held.id)) receive(held, values.get(held.id));
    return;
  }
  // One missing key fails the whole reply.
  const missing = new Set(
    Array.isArray(reply.keys) ? reply.keys.map(idOf) : byKeyId(reply.keys).keys(),
  );
  const rest = keys.filter(({ id }) => !missing.has(id));
  if (rest.length < keys.length) await again(rest);
}

/** A container with more items than a message may have frames still fits as one pickle. */
async function fetchInOnePiece(held: HeldKey, tooLarge: unknown, fetch: Fetch): Promise<void> {
  const hasTooManyFrames = (tooLarge as Error).message.includes("limits.frames");
  if (hasTooManyFrames) await fetchThroughWorkers([held], fetch);
  else fetch.outcomes.set(held, { error: tooLarge });
}
