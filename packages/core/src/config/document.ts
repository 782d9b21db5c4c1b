import { readFileSync } from "node:fs";
import type * as Yaml from "js-yaml";
import { loadYaml } from "../../libraries.cjs";
import { messageOf } from "../errors.ts";
import { badConfig, isTree, plain, type Tree } from "./assignments.ts";

/** A parsed settings file. */
export interface Document {
  readonly tree: Tree;
  /** The file and, where it is known, the line of the key at this path. */
  readonly sourceOf: (path: readonly string[]) => string;
}

const JSON_STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?<!\w:)\/\/.*|\/\*[^]*?\*\//g;

/** A line's indentation, and its key or dash with the spaces after it. */
const LINE_START = /^[ \u00a0]*(?:(?:-|"?[\w.-]+"?\u00a0*:)[ \u00a0]+)?/gm;

/** A file's text, with `\n` line ends. A byte order mark selects UTF-16. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0;
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  // Text copied from a web page has no-break spaces, which YAML would take for part of a name.
  return new TextDecoder(encoding)
    .decode(bytes)
    .replace(/\r\r\n|\r\n?/g, "\n")
    .replace(LINE_START, (start) => start.replaceAll("\u00a0", " "));
}

/** JSON is YAML once its comments are gone. Line numbers stay as they were. */
function blankJsonComments(text: string): string {
  return text.replace(JSON_STRING_OR_COMMENT, (match) =>
    match.startsWith("/") ? match.replace(/./g, " ") : match,
  );
}

function adviceFor(text: string, isJson: boolean): string {
  if (text.includes("\0")) return "Save it as UTF-8";
  if (/^```/m.test(text)) return "Remove the Markdown fence (```)";
  return `Correct the ${isJson ? "JSON" : "YAML"}`;
}

/** Follows the parser, and notes the line of each key of each map. */
class KeyLines {
  /** The first line with a scalar that was not UTF-8. */
  garbled: number | undefined;
  readonly #byMap = new Map<unknown, ReadonlyMap<string, number>>();
  readonly #open: Map<string, number>[] = [];

  readonly listener = (event: Yaml.EventType, state: Yaml.State): void => {
    if (event === "open") return void this.#open.push(new Map());
    const keys = this.#open.pop();
    const { kind, line, input, position } = state;
    const result: unknown = state.result;
    if (keys?.size && isTree(result)) this.#byMap.set(result, keys);
    if (kind !== "scalar") return;
    if (String(result).includes("\ufffd")) this.garbled ??= line;
    const isKey = /^[ \t]*:/.test(input.slice(position, position + 80));
    if (isKey) this.#open.at(-1)?.set(String(result), line);
  };

  lineOf(tree: Tree, path: readonly string[]): number | undefined {
    const [name = "", ...rest] = path;
    const child = tree[name];
    const deeper = rest.length > 0 && isTree(child) ? this.lineOf(child, rest) : undefined;
    return deeper ?? this.#byMap.get(tree)?.get(name);
  }
}

export interface YamlFlavour {
  schema(yaml: Pick<typeof Yaml, "CORE_SCHEMA" | "DEFAULT_SCHEMA" | "Type">): Yaml.Schema;
  /** Takes a repeated key, and text that is not UTF-8. */
  readonly isLenient: boolean;
}

/** YAML 1.2, with merge keys. */
const OWN_YAML: YamlFlavour = {
  schema({ CORE_SCHEMA, Type }) {
    const resolve = (key: unknown) => key === "<<";
    const merge = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve });
    return CORE_SCHEMA.extend({ implicit: [merge] });
  },
  isLenient: false,
};

export function parseDocument(file: string, written: string, flavour = OWN_YAML): Document {
  const yaml = loadYaml();
  const isJson = /\.jsonc?$/i.test(file);
  const text = isJson ? blankJsonComments(written) : written;
  const at = (line: number | undefined): string =>
    line === undefined ? plain(file) : `${plain(file)}:${line + 1}`;
  const refuse = (line: number | undefined, problem: string): never => {
    throw badConfig(`Cannot read the settings in ${at(line)}: ${problem}.`);
  };

  const lines = new KeyLines();
  let documents: unknown[];
  try {
    documents = yaml.loadAll(text, null, {
      schema: flavour.schema(yaml),
      json: flavour.isLenient,
      listener: lines.listener,
    });
  } catch (error) {
    // The parser's own message quotes the file, which may hold a private key.
    const { reason = messageOf(error), mark } = error as Partial<Yaml.YAMLException>;
    // Its reason quotes an alias or a tag, which may be a secret that starts with * or !.
    const why = reason.replace(
      /\b(alias|tag)\b.*/,
      "$1 (text that starts with * or ! needs quotes)",
    );
    return refuse(mark?.line, `${why}. ${adviceFor(text, isJson)}`);
  }

  if (!flavour.isLenient && lines.garbled !== undefined) {
    refuse(lines.garbled, "the text there is not UTF-8. Save the file as UTF-8");
  }
  const [tree = {}, ...others] = documents.filter((document) => document !== null);
  if (others.length > 0)
    refuse(undefined, "it holds several documents. Remove the --- between them");
  if (!isTree(tree))
    return refuse(undefined, "it must hold keys and values, as in `protocol: tcp`");
  return { tree, sourceOf: (path) => at(lines.lineOf(tree, path)) };
}
