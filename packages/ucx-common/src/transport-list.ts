// Reads and rewrites UCX_TLS: "all", a list of names and aliases, or "^" and a list to leave out.

/** In order of preference: SysV segments need neither /dev/shm nor access to the peer's /proc. */
const QUEUE_TRANSPORTS = ["sysv", "posix"];
const ALIASES: Readonly<Record<string, readonly string[]>> = {
  mm: [...QUEUE_TRANSPORTS, "xpmem"],
  sm: [...QUEUE_TRANSPORTS, "xpmem", "knem", "cma"],
  shm: [...QUEUE_TRANSPORTS, "xpmem", "knem", "cma"],
};

export interface TransportList {
  /** The shared-memory queue transports that the list allows. */
  readonly queues: readonly string[];
  /** The same list without them. */
  readonly withoutQueues: string;
  /** Names that only an alias brought in, so that their absence is no news. */
  readonly implied: readonly string[];
}

export function splitTransportList(list: string): TransportList {
  const written = list === "all" ? [] : list.replace(/^\^/, "").split(",");
  const names = written.flatMap((name) => ALIASES[name] ?? name.replace(/^\\(?=sysv|posix)/, ""));
  const excludes = list === "all" || list.startsWith("^");
  const queues = QUEUE_TRANSPORTS.filter((name) => names.includes(name) !== excludes);
  if (excludes)
    return { queues, withoutQueues: `^${[...written, ...queues].join(",")}`, implied: [] };
  const others = names.filter((name) => !queues.includes(name));
  const implied = others.filter((name) => !written.includes(name));
  return { queues, withoutQueues: others.length > 0 ? others.join(",") : list, implied };
}
