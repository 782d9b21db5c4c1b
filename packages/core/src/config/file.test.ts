import { join } from "node:path";
import { expect, test } from "vitest";
import { refusalOf, settingsIn } from "../../../../test/support/settings.ts";

const YAML = "require-encryption: true\nws:\n  allowed-origins: [https://a.example]\n";
const JSON_TEXT = `{\n  "require-encryption": true,\n  "ws": { "allowed-origins": ["https://a.example"] }\n}`;
const utf16 = Buffer.from(`\ufeff${YAML}`, "utf16le");

test.each([
  ["a byte order mark and CRLF", "commyard.yaml", `\ufeff${YAML.replaceAll("\n", "\r\n")}`],
  ["UTF-16", "commyard.yaml", utf16],
  ["big-endian UTF-16", "commyard.yaml", Buffer.from(utf16).swap16()],
  ["a Latin-1 comment", "commyard.yaml", Buffer.from(`# café\n${YAML}`, "latin1")],
  ["no-break spaces", "commyard.yaml", YAML.replaceAll(" ", "\u00a0")],
  ["underscores", "commyard.yml", YAML.replaceAll("-", "_")],
  [
    "other letter cases",
    "Commyard.YAML",
    YAML.replace("require-e", "requireE").replace("ws", "WS"),
  ],
  ["a dotted key", "commyard.yaml", YAML.replace(":\n  ", ".")],
  [
    "yes, document marks and an empty section",
    "commyard.yaml",
    `---\n${YAML.replace("true", "Yes")}ucx:\n---\n`,
  ],
  ["JSON with a mark and tabs", "commyard.json", `\ufeff${JSON_TEXT.replaceAll("  ", "\t")}`],
  [
    "JSON with comments",
    "commyard.json",
    `// it's "ours"\n${JSON_TEXT.replace("true,", "true, /* a\nb */")}`,
  ],
  [
    "JSON with $schema and a last comma",
    "commyard.json",
    JSON_TEXT.replace("\n}", ', "$schema": "x",}'),
  ],
])("a file with %s reads like a clean one", (_, name, content) => {
  expect(settingsIn({ files: { [name]: content } }).config).toMatchObject({
    requireEncryption: true,
    ws: { allowedOrigins: ["https://a.example"] },
  });
});

test.each(["", "# nothing yet\n"])("the file %j sets nothing", (content) => {
  expect(settingsIn({ files: { "commyard.yaml": content } }).config).toEqual(settingsIn().config);
});

test.each([
  ["broken indentation", "ucx:\n  tcp: true\n nvlink: true", /commyard.yaml:3: .*Correct the YAML/],
  ["a repeated key", "shard: 1MB\nshard: 2MB", /commyard.yaml:2: duplicate/],
  ["one key in two spellings", "port-range: 1\nport_range: 2", /twice, by .*:1 and by .*:2/],
  ["two documents", "shard: 1MB\n---\nshard: 2MB", /several documents/],
  ["a Markdown fence", "```yaml\nshard: 1MB\n```", /Markdown fence/],
  ["no keys", "protocol=tcp", /keys and values/],
  ["a bad value", "ucx:\n  tcp: [1]\n  nvlink: 1", /\[1\] for ucx.tcp, from .*commyard.yaml:2/],
  [
    "a Latin-1 value",
    Buffer.from("scheduler-file: café", "latin1"),
    /:1: .*Save the file as UTF-8/,
  ],
])("a file with %s is refused, naming the cause", (_, content, message) => {
  expect(refusalOf({ files: { "commyard.yaml": content } })).toMatch(message);
});

test("COMMYARD_CONFIG takes the place of the application's file, and anchors relative paths", () => {
  const settings = settingsIn({
    files: { "commyard.yaml": "shard: 1MB", "site/settings": "tls: {ca-file: certs/ca.pem}" },
    env: { COMMYARD_CONFIG: "<root>/site/settings" },
  });
  expect(settings.config.tls.caFile).toBe(join(settings.root, "site/certs/ca.pem"));
  expect(settings.isSet("shard")).toBe(false);
});

test("a missing file and two rival files are errors", () => {
  expect(refusalOf({ env: { COMMYARD_CONFIG: "<root>/gone" } })).toMatch(/gone: .*no such file/);
  expect(refusalOf({ files: { "commyard.yaml": "", "commyard.json": "{}" } })).toMatch(/only one/);
});
