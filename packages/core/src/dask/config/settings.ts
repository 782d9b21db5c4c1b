import { assign, type Assignment, isTree, type Report } from "../../config/assignments.ts";
import type { Document } from "../../config/document.ts";
import type { FileRecord } from "../../config/file.ts";
import { nearest } from "../../config/nearest.ts";
import { isWithin, type KeyNode, keysUnder, type SchemaNode } from "../../config/schema.ts";
import { warn } from "../../diagnostics.ts";
import { CommError, quote } from "../../errors.ts";
import { type DaskFile, readDaskFiles, readDaskVariables, readInheritedConfig } from "./sources.ts";

/** Everything under these is about comms, so it is either honoured or reported. */
const COMM_SECTIONS = [
  "distributed.comm",
  "distributed.ucx",
  "distributed.rmm",
  "distributed-ucxx",
];

const OLD_NAMES = new Map([
  ["compression", "distributed.comm.compression"],
  ["default-scheme", "distributed.comm.default-scheme"],
  ["socket-backlog", "distributed.comm.socket-backlog"],
  ["connect-timeout", "distributed.comm.timeouts.connect"],
  ["tcp-timeout", "distributed.comm.timeouts.tcp"],
  ["rmm", "distributed.rmm"],
  ["ucx", "distributed.comm.ucx"],
]);

/**
 * A copy of Dask's stock file asks for nothing. So these give no warning, and its `tcp` still
 * yields to certificates, as it does in Dask.
 */
const STOCK_VALUES = new Map<string, unknown>([
  ["distributed.comm.default-scheme", "tcp"],
  ["distributed.comm.retry.count", 0],
  ["distributed.comm.retry.delay.min", "1s"],
  ["distributed.comm.retry.delay.max", "20s"],
  ["distributed.comm.offload", "10MiB"],
  ["distributed.comm.zstd.level", 3],
  ["distributed.comm.zstd.threads", 0],
  ["distributed-ucxx.version", 1],
]);

/** Our keys whose Dask twins are read only by some of Dask's protocols. */
const READ_BY_SOME_PROTOCOLS = /^(ucx|cuda|ws)\.|^tls\.(min-version|max-version|ciphers)$/;

const UCX_KEY = /^distributed(-ucxx|\.comm\.ucx)\./;

/** Deeper than any comm key; it also ends a cycle of YAML aliases. */
const MAX_DEPTH = 6;
const ORIGIN = { dialect: "dask" } as const;

interface Leaf {
  readonly name: string;
  readonly raw: unknown;
  readonly source: string;
  readonly hasOldName: boolean;
}

/** The values within `sections`, under their current names. */
function leavesOf(document: Document, sections: readonly string[]): Leaf[] {
  const visit = (raw: unknown, path: readonly string[]): Leaf[] => {
    const written = path.join(".").replaceAll("_", "-").toLowerCase();
    const name = written.replace(/^[^.]+/, (first) => OLD_NAMES.get(first) ?? first);
    const isInside = sections.some((section) => isWithin(name, section));
    const leadsInside = path.length === 0 || sections.some((section) => isWithin(section, name));
    if (isTree(raw) && path.length < MAX_DEPTH && (isInside || leadsInside)) {
      return Object.entries(raw).flatMap(([child, value]) => visit(value, [...path, child]));
    }
    if (!isInside) return [];
    return [{ name, raw, source: document.sourceOf(path), hasOldName: name !== written }];
  };
  return visit(document.tree, []);
}

/** The value that Dask would use for each comm key that is set. */
function collect(
  files: readonly DaskFile[],
  env: NodeJS.ProcessEnv,
  sections: readonly string[],
): Leaf[] {
  const layers = [
    ...files.map(({ document }) => (document ? [document] : [])),
    readInheritedConfig(env),
    readDaskVariables(env),
  ];
  const merged = new Map<string, Leaf>();
  for (const layer of layers) {
    const leaves = layer.flatMap((document) => leavesOf(document, sections));
    // Within one layer an old name beats the new one.
    leaves.sort((one, other) => Number(one.hasOldName) - Number(other.hasOldName));
    for (const leaf of leaves) merged.set(leaf.name, leaf);
  }
  return [...merged.values()].filter(
    ({ name, raw }) => raw !== null && raw !== STOCK_VALUES.get(name),
  );
}

/** The first of the key's Dask names that is set gives the value, a map as a whole. */
function translate(node: KeyNode, leaves: readonly Leaf[]): Assignment[] {
  for (const daskName of node.key.dask ?? []) {
    const assignments = leaves
      .filter(({ name }) => isWithin(name, daskName))
      .map(({ name, raw, source }) => {
        const rest = name.slice(daskName.length + 1);
        const value = rest === "" || node.key.entryName ? raw : { [rest]: raw };
        const entry = rest === "" ? undefined : node.key.entryName?.(rest);
        const where = source.startsWith("DASK_") ? source : `${source} (${daskName})`;
        return assign(node, entry, value, where, ORIGIN);
      });
    if (assignments.length > 0) return assignments;
  }
  return [];
}

function reportIgnored({ name, raw, source }: Leaf, honoured: readonly string[]): void {
  const lacksUcx = UCX_KEY.test(name) && !honoured.includes("distributed.comm.ucx.tcp");
  if (lacksUcx && raw !== true) return;
  const meant = nearest(name.replace("distributed.ucx.", "distributed.comm.ucx."), honoured);
  let reason = meant ? `Did you mean ${meant}?` : "It has no such setting.";
  if (lacksUcx) reason = "No UCX backend is installed.";
  warn({
    code: "COMMYARD_DASK_SETTING_IGNORED",
    subject: lacksUcx ? "ucx" : name,
    message: `Dask's ${quote(name)}, from ${source}, has no effect on commyard. ${reason}`,
  });
}

export interface DaskSettings {
  readonly assignments: readonly Assignment[];
  readonly files: readonly FileRecord[];
  /** The bad values that stop only the protocols that read them, as in Dask, by our key. */
  readonly unusable: ReadonlyMap<string, CommError>;
}

/** Dask's own files and `DASK_*` variables, mapped onto our keys. */
export function readDaskSettings(
  root: SchemaNode,
  env: NodeJS.ProcessEnv,
  report: Report,
): DaskSettings {
  const keys = keysUnder(root);
  const honoured = keys.flatMap(({ key }) => key.dask ?? []);
  const outside = honoured.filter((name) => !COMM_SECTIONS.some((each) => isWithin(name, each)));
  const sections = [...COMM_SECTIONS, ...outside];
  const topNames = [...sections, ...OLD_NAMES.keys()].map((name) => name.replace(/\..*/, ""));
  const files = readDaskFiles(env, topNames);
  const leaves = collect(files, env, sections);
  for (const leaf of leaves) {
    const isHonoured = honoured.some((name) => isWithin(leaf.name, name));
    if (!isHonoured) reportIgnored(leaf, honoured);
  }

  const unusable = new Map<string, CommError>();
  const assignments = (leaves.length === 0 ? [] : keys).flatMap((node) => {
    try {
      return translate(node, leaves);
    } catch (error) {
      if (!(error instanceof CommError)) throw error;
      if (READ_BY_SOME_PROTOCOLS.test(node.name)) {
        unusable.set(node.name, error);
        const message = `${error.message} Until it is, the protocols that read it cannot be used.`;
        warn({ code: "COMMYARD_DASK_SETTING_IGNORED", subject: node.name, message });
      } else report.refuse(error);
      return [];
    }
  });
  const records = files.map(({ file, status, reason }) => ({ file, status, reason }));
  return { assignments, unusable, files: records };
}

/** A file that the application never named must not undo the encryption that Dask's settings ask for. */
export function keepingEncryption(file: Assignment[], dask: readonly Assignment[]): Assignment[] {
  const encrypts = ({ name, value }: Assignment) =>
    name === "protocol"
      ? /^(tls|wss)$/.test(String(value))
      : /^(require-encryption|tls\.(.*\.)?(ca-file|cert))$/.test(name) && Boolean(value);
  return file.filter((own) => {
    const asked = dask.find((other) => other.name === own.name && encrypts(other));
    if (asked === undefined || encrypts(own)) return true;
    warn({
      code: "COMMYARD_SETTING_UNUSED",
      subject: own.source,
      message: `${own.name} (from ${own.source}) has no effect: it would undo the encryption that ${asked.source} asks for. If that is meant, set it in the application's own file.`,
    });
    return false;
  });
}
