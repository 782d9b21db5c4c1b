import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { optionalKey } from "../schema.ts";
import { path, type SettingType } from "../setting-types.ts";

const FILE_PREFIX = /^\s*file:/i;

/** The path in a `secret` that names a file. */
export function secretFileOf(value: string): string | undefined {
  return FILE_PREFIX.test(value) ? value.replace(FILE_PREFIX, "") : undefined;
}

const secret: SettingType<string, string> = {
  expects:
    "text (in quotes, if it looks like a number), or file: followed by a path, as in file:/run/secrets/commyard. A path needs that prefix",
  jsonSchema: { type: "string", minLength: 1 },
  parse(raw, origin) {
    if (typeof raw !== "string") return undefined;
    const written = secretFileOf(raw);
    if (written !== undefined) {
      const file = path.parse(written, origin);
      return file && `file:${resolve(file)}`;
    }
    // A path that was taken for the secret itself would be easy to guess, and nothing would fail.
    const text = raw.trim();
    const isPath = /^(~|\.\.?)\//.test(text) || existsSync(resolve(origin.folder ?? "", text));
    return isPath ? undefined : text;
  },
  format: (value) => value,
  isSecret: (raw) => typeof raw !== "string" || secretFileOf(raw) === undefined,
};

export const secretKeys = {
  secret: optionalKey(secret, {
    description:
      "What both ends of a connection must prove that they know: text, or `file:` and a path. It does not encrypt.",
  }),
};
