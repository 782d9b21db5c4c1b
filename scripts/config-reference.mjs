// Rewrites what is derived from core's keys and those in the packages' manifests.
// Run it after `npm run build`.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { schemaWith } from "../packages/core/dist/config/plugins.js";
import { indexSchema, keysUnder } from "../packages/core/dist/config/schema.js";
import { packageFolders } from "./setup/packages.mjs";

const JSON_SCHEMA = new URL("../packages/core/commyard.schema.json", import.meta.url);
const MANUAL = new URL("../docs/configuration.md", import.meta.url);
const TABLE = /(<!-- keys:.*-->\n)[^]*(<!-- end of keys -->)/;

const writtenDefault = (key) =>
  key.entryName || key.default === null ? null : key.type.format(key.default);

function describeNode({ key, children }) {
  if (!key) {
    const properties = Object.fromEntries(
      [...children].map(([name, child]) => [name, describeNode(child)]),
    );
    return { type: ["object", "null"], properties, additionalProperties: false };
  }
  const value = key.entryName
    ? { type: "object", additionalProperties: key.type.jsonSchema }
    : key.type.jsonSchema;
  const { description } = key;
  return { description, default: writtenDefault(key), anyOf: [value, { type: "null" }] };
}

function jsonSchema(root) {
  const described = describeNode(root);
  described.properties.plugins = {
    ...described.properties.plugins,
    description: "The keys that backends declare for themselves, by the backend's name.",
    additionalProperties: { type: ["object", "null"] },
  };
  described.properties.$schema = { type: "string" };
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "commyard", ...described };
}

function table(root) {
  const code = (text) => `\`${text}\``;
  const rows = keysUnder(root).map(({ name, key }) => {
    const fallback = String(writtenDefault(key) ?? "");
    const dask = (key.dask ?? []).map((each) => code(each.replace("distributed.comm.", "…")));
    return [code(name), fallback && code(fallback), key.description, dask.join(", ")];
  });
  return [["Key", "Default", "Meaning", "Dask key"], Array(4).fill("---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
}

/** Each derived file, with the text that it should have. */
export function derivedFiles() {
  const declared = packageFolders()
    .map((folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).commyard ?? {})
    .map(({ name, settings }) => [name, settings]);
  const root = indexSchema(schemaWith(Object.fromEntries(declared)));
  const manual = readFileSync(MANUAL, "utf8");
  return [
    [JSON_SCHEMA, `${JSON.stringify(jsonSchema(root), null, 2)}\n`],
    [MANUAL, manual.replace(TABLE, (_, start, end) => start + table(root) + end)],
  ];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [file, text] of derivedFiles()) writeFileSync(file, text);
}
