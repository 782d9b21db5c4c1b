import { Opaque, release } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { parsePickle } from "@commyard/core/internal";
import type { HeldKey } from "../held-keys.ts";
import { byKeyId, idOf } from "../keys.ts";
import { attempt, type Fetch, fetchThroughWorkers, opened, unsendableError } from "./convert.ts";
import { isNode } from "./pickle-nodes.ts";
import { replaceIn } from "./walk.ts";

/** Types that a second try with msgpack would not help. */
const BEYOND_MSGPACK = /^(pandas|numpy(?!\.linalg))\./;
/** Dask makes a frame of each item of a list, which for a long one is far slower than converting it. */
const LONG_LIST_BYTES = 256 * 1024;

/** Fetches finished keys, and adds to `fetch.outcomes`. */
export async function fetchValues(keys: readonly HeldKey[], fetch: Fetch): Promise<void> {
  const hard = new Set(fetch.converts ? await knownToNeedWorker(keys, fetch) : []);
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
    if (left !== undefined) {
      release(outcome);
      unread.push(held);
    } else if (sent instanceof Opaque && sent.error !== undefined) {
      fetch.outcomes.set(held, { error: unsendableError(held.key, sent.error) });
    } else fetch.outcomes.set(held, outcome);
  };

  const { serializers } = fetch.session;
  const easy = keys.filter((held) => !hard.has(held));
  await fetchAsSent(easy, serializers, fetch, (held, sent) => open(held, sent, false));
  if (fetch.converts) return fetchThroughWorkers([...hard, ...unread], fetch);
  // msgpack takes subclasses of Python's own types, which a pickle only names. It is not tried
  // first, since it also makes Dask send a frame for each item of every list.
  const withMsgpack = serializers.toSpliced(-1, 0, "msgpack");
  await fetchAsSent(unread, withMsgpack, fetch, (held, sent) => open(held, sent, true));
}

function mayYetBeRead({ serializer, typeName }: Opaque, { converts }: Fetch): boolean {
  if (converts) return !typeName.startsWith("pyarrow.lib.") || serializer === "pickle";
  return serializer === "pickle" && !BEYOND_MSGPACK.test(typeName);
}

/** Spares these keys a first transfer that would be of no use. */
async function knownToNeedWorker(keys: readonly HeldKey[], fetch: Fetch): Promise<HeldKey[]> {
  const classes = keys.map(({ report }) => {
    const parsed = attempt(() => report?.type instanceof Uint8Array && parsePickle(report.type));
    return "value" in parsed && isNode(parsed.value) ? parsed.value.className : "";
  });
  const tables = keys.filter((_, at) => classes[at]?.startsWith("pandas."));
  const lists = keys.filter((_, at) => classes[at] === "builtins.list");
  if (lists.length === 0) return tables;
  const request = { keys: lists.map(({ key }) => key), summary: false as const };
  // It fails if one of the keys has just gone, which the fetch itself then finds.
  const sizes = await fetch.session.scheduler
    .call("nbytes", request, { signal: fetch.signal })
    .then(byKeyId, () => undefined);
  return [...tables, ...lists.filter(({ id }) => (sizes?.get(id) ?? 0) > LONG_LIST_BYTES)];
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
