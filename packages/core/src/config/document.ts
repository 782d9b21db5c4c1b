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

/** The offset of each key, by its dotted path. */
function locateKeys(
  yaml: ReturnType<typeof loadYaml>,
  text: string,
  events: Yaml.Event[],
): Map<string, number> {
  const { SCALAR, ALIAS, MAPPING, POP } = yaml.EVENT_ID;
  const offsets = new Map<string, number>();
  const open: { isMap: boolean; children: number; name: string }[] = [];
  for (const event of events) {
    if (event.type === POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    if (parent?.isMap && parent.children++ % 2 === 0 && event.type === SCALAR) {
      parent.name = yaml.getScalarValue(text, event);
      const path = open.slice(1).map(({ name }) => name);
      offsets.set(path.join("."), event.valueStart);
    }
    if (event.type !== SCALAR && event.type !== ALIAS) {
      open.push({ isMap: event.type === MAPPING, children: 0, name: "" });
    }
  }
  return offsets;
}

/** Dask's files are YAML 1.1, where a repeated key wins; ours are YAML 1.2, where it is an error. */
export function parseDocument(
  file: string,
  written: string,
  dialect: "commyard" | "dask",
): Document {
  const yaml = loadYaml();
  const isJson = /\.jsonc?$/i.test(file);
  const text = isJson ? blankJsonComments(written) : written;
  const at = (offset: number | undefined): string =>
    offset === undefined
      ? plain(file)
      : `${plain(file)}:${text.slice(0, offset).split("\n").length}`;
  const refuse = (offset: number | undefined, problem: string): never => {
    throw badConfig(`Cannot read the settings in ${at(offset)}: ${problem}.`);
  };

  let events: Yaml.Event[];
  let documents: unknown[];
  try {
    events = yaml.parseEvents(text, {});
    documents = yaml.constructFromEvents(events, {
      source: text,
      schema: dialect === "dask" ? yaml.YAML11_SCHEMA : yaml.CORE_SCHEMA.withTags(yaml.mergeTag),
      json: dialect === "dask",
    });
  } catch (error) {
    // The parser's own message quotes the file, which may hold a private key.
    const { reason = messageOf(error), mark } = error as Partial<Yaml.YAMLException>;
    return refuse(mark?.position, `${reason}. ${adviceFor(text, isJson)}`);
  }

  for (const event of events) {
    if (dialect === "dask" || event.type !== yaml.EVENT_ID.SCALAR) continue;
    if (text.slice(event.valueStart, event.valueEnd).includes("\ufffd")) {
      refuse(event.valueStart, "the text there is not UTF-8. Save the file as UTF-8");
    }
  }
  const [tree = {}, ...others] = documents.filter((document) => document !== null);
  if (others.length > 0)
    refuse(undefined, "it holds several documents. Remove the --- between them");
  if (!isTree(tree))
    return refuse(undefined, "it must hold keys and values, as in `protocol: tcp`");
  const offsets = locateKeys(yaml, text, events);
  return { tree, sourceOf: (path) => at(offsets.get(path.join("."))) };
}
