import type * as Yaml from "js-yaml";
import type { YamlFlavour } from "../../config/document.ts";

/** The booleans and numbers of YAML 1.1, as PyYAML reads them: `on`, `010`, `1_000`, `1:30`. */
function pyYamlSchema({
  DEFAULT_SCHEMA,
  Type,
}: Pick<typeof Yaml, "DEFAULT_SCHEMA" | "Type">): Yaml.Schema {
  const scalar = (name: string, pattern: RegExp, construct: (text: string) => unknown) =>
    new Type(`tag:yaml.org,2002:${name}`, {
      kind: "scalar",
      resolve: (text: string) => pattern.test(text),
      construct,
    });
  const magnitude = (digits: string): number =>
    digits.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return DEFAULT_SCHEMA.extend({
    implicit: [
      scalar("bool", /^(true|yes|on|false|no|off)$/i, (text) => /^(true|yes|on)$/i.test(text)),
      scalar(
        "int",
        /^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*((:[0-5]?\d)+(\.\d*)?)?)$/,
        (text) =>
          (text.startsWith("-") ? -1 : 1) *
          magnitude(text.replace(/[-+_]/g, "").replace(/^0(?=\d)/, "0o")),
      ),
    ],
  });
}

/** Dask's files are YAML 1.1, where a repeated key wins. */
export const DASK_YAML: YamlFlavour = { schema: pyYamlSchema, isLenient: true };
