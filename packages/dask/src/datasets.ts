import { randomUUID } from "node:crypto";
import { CommError, Opaque } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { decodeOpaque, type PickleNode } from "@commyard/core/internal";
import type { Future } from "./future.ts";
import { describeKey, isKey, type Key } from "./keys.ts";
import { isNode } from "./results/pickle-nodes.ts";
import { replaceIn } from "./results/walk.ts";
import { workerFunction } from "./results/worker-source.ts";
import type { Session } from "./session.ts";
import { submitCalls } from "./tasks/submit.ts";
import { dialectOf } from "./versions.ts";

export async function getDataset(
  session: Session,
  name: Key,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  const request = dialectOf(await session.version(signal)).publishesInBulk
    ? { names: [name] }
    : { name };
  const [dataset] = [await session.scheduler.call("publish_get", request, { signal })].flat();
  if (!dataset) {
    const message = `No dataset is published as ${describeKey(name)}. client.listDatasets() gives the names.`;
    throw new CommError("ERR_BAD_ARGUMENT", message);
  }

  const futures: Future[] = [];
  const other = ({ name: type, args: [part] }: PickleNode): Future | undefined => {
    const key = keyIn(part);
    if (type !== "distributed.client.Future" || !isKey(key)) return undefined;
    futures.push(session.claim(key));
    return futures.at(-1);
  };
  try {
    const value = replaceIn(dataset.data, (part) =>
      part instanceof Opaque ? decodeOpaque(part, { other }) : undefined,
    );
    // Hold the keys first, since the publisher may withdraw them at any time.
    await session.stream.flush(signal);
    return value;
  } catch (error) {
    for (const future of futures) future.release();
    if (codeOf(error) !== "ERR_UNDECODABLE") throw error;
  }

  const call = { key: `read_dataset-${randomUUID()}`, args: [name], name: "the name" };
  const [future] = await submitCalls(session, workerFunction("read_dataset"), [call], { signal });
  return future!.result({ signal }).finally(() => future!.release());
}

/** A Future's key is text, a number, or a tuple of those. */
function keyIn(part: unknown): unknown {
  return isNode(part) && part.kind === "tuple" ? part.items : part;
}
