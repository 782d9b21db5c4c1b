import type { Host, Reading } from "./host.ts";
import { readEntries, readerOf, readList } from "./known-types.ts";
import { PickleNode } from "./node.ts";

export interface PickleOptions {
  /** Refuses all that Dask could not have sent without a pickle, had it stood alone. */
  readonly plain?: boolean;
  /** Gives the value of an object whose type is not in the list, or undefined to refuse it. */
  readonly other?: (node: PickleNode) => unknown;
}

const BUFFER_BYTES = 200;

/** Turns the nodes of a pickle into values. What the pickle shares stays shared, and is built once. */
export function startReading(host: Host, { plain = false, other }: PickleOptions): Reading {
  const copies = new Map<Uint8Array, Buffer>();
  let depth = 0;
  /** The greatest depth that was reached under the node that is being built. */
  let deepest = 0;

  function reach(level: number): void {
    if (level > host.maxDepth) throw host.tooLarge("values nested beyond limits.depth");
    if (level > deepest) deepest = level;
  }

  function build(node: PickleNode): unknown {
    if (node.kind === "dict") return readEntries(node, reading);
    if (node.kind === "list" || node.kind === "tuple") return readList(node, reading);
    if (node.kind === "set") {
      host.takeHeap(100 * node.items.length);
      return new Set(readList(node, reading));
    }
    const read = node.kind === "call" ? readerOf(node.name, plain) : undefined;
    const built = read === undefined ? other?.(node) : read(node, reading);
    if (built !== undefined) return built;
    throw host.undecodable(`it holds ${JSON.stringify(node.name)}, which only Python can read`);
  }

  function copyOf(bytes: Uint8Array): Buffer {
    let copy = copies.get(bytes);
    if (copy !== undefined) return copy;
    host.takeHeap(BUFFER_BYTES);
    (copy = host.allocate(bytes.length)).set(bytes);
    if (bytes.length > BUFFER_BYTES) copies.set(bytes, copy);
    return copy;
  }

  function value(part: unknown): unknown {
    if (typeof part !== "object" || part === null) return part;
    if (!(part instanceof PickleNode)) {
      return copyOf(part as Uint8Array);
    }
    if (part.height < 0) throw host.undecodable("it holds a value that contains itself");
    if (part.height > 0) {
      reach(depth + part.height);
      return part.value;
    }
    const outer = deepest;
    deepest = 0;
    reach(++depth);
    part.height = -1;
    part.value = build(part);
    part.height = deepest - --depth;
    deepest = Math.max(outer, deepest);
    return part.value;
  }

  const reading: Reading = { ...host, plain, value };
  return reading;
}
