import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { collectWarnings, refusalOf, settingsIn } from "../../../../test/support/settings.ts";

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
  const warnings = collectWarnings();
  const settings = settingsIn({
    files: { "commyard.yaml": "shard: 1MB", "site/settings": "tls: {ca-file: certs/ca.pem}" },
    env: { COMMYARD_CONFIG: "<root>/site/settings" },
  });
  expect(settings.config.tls.caFile).toBe(join(settings.root, "site/certs/ca.pem"));
  expect(settings.isSet("shard")).toBe(false);
  expect(warnings).toMatchObject([
    {
      code: "COMMYARD_FILE_PASSED_OVER",
      message: expect.stringMatching(
        /commyard.yaml is not read.*COMMYARD_CONFIG.*no effect: shard\./,
      ),
    },
  ]);
});

test("a missing file and two rival files are errors", () => {
  expect(refusalOf({ env: { COMMYARD_CONFIG: "<root>/gone" } })).toMatch(/gone: .*no such file/);
  expect(refusalOf({ files: { "commyard.yaml": "", "commyard.json": "{}" } })).toMatch(/only one/);
});

test("a file that is passed over causes no warning when it is extended, or loses nothing", () => {
  const warnings = collectWarnings();
  const env = { COMMYARD_CONFIG: "<root>/job.yaml" };
  for (const job of ["extends: commyard.yaml", "shard: 1MB"]) {
    const files = { "commyard.yaml": "shard: 1MB", "job.yaml": job };
    expect(settingsIn({ files, env }).config.shard).toBe(1e6);
  }
  expect(warnings).toEqual([]);
});

test("every mistake in every layer is reported at once", () => {
  const files = { "commyard.yaml": "shard: big\nucx:\n  nvlnk: true" };
  expect(refusalOf({ files, env: { COMMYARD_PORT_RANGE: "x" } })).toMatch(
    /3 mistakes.\n.*yaml:1.*\n.*yaml:3.*\n.*COMMYARD_PORT_RANGE/,
  );
});

describe("the site's layer", () => {
  const env = { COMMYARD_SITE_CONFIG: "<root>/site" };

  test("lies between Dask's and the application's, and its files apply in the order of their names", () => {
    const { config } = settingsIn({
      files: {
        "site/10-base.yaml": "shard: 1MB\nsocket-backlog: 1\ninterface: ib0",
        "site/20-gpu.json": '{ "socket-backlog": 2 }',
        "site/30-old.yaml.bak": "shard: 3MB",
        "commyard.yaml": "interface: lo",
      },
      env: { ...env, DASK_DISTRIBUTED__COMM__SHARD: "9MB" },
    });
    expect(config).toMatchObject({ shard: 1e6, socketBacklog: 2, interface: ["lo"] });
  });

  test("must be there once it is named", () => {
    expect(refusalOf({ env })).toMatch(/site: there is no such file.*COMMYARD_SITE_CONFIG/);
  });

  test("does not undo the encryption that Dask's settings ask for", () => {
    const warnings = collectWarnings();
    const { config } = settingsIn({
      files: { "site/a.yaml": "require-encryption: false\nprotocol: tcp" },
      env: {
        ...env,
        DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True",
        DASK_DISTRIBUTED__COMM__DEFAULT_SCHEME: "tls",
      },
    });
    expect(config).toMatchObject({ requireEncryption: true, protocol: ["tls"] });
    expect(warnings).toHaveLength(2);
  });
});

describe("extends", () => {
  test("puts files below this one, in order, each with its own folder", () => {
    const settings = settingsIn({
      files: {
        "commyard.yaml": "Extends: [shared/a.yaml, shared/b.json]\nshard: 1MB",
        "shared/a.yaml":
          "extends: ../root.yaml\nshard: 2MB\nsocket-backlog: 1\ntls: {cert: me.pem}",
        "shared/b.json": '{ "socket-backlog": 2 }',
        "root.yaml": "interface: lo",
      },
    });
    expect(settings.config).toMatchObject({
      shard: 1e6,
      socketBacklog: 2,
      interface: ["lo"],
      tls: { cert: join(settings.root, "shared/me.pem") },
    });
    expect(settings.sourceOf("interface")).toMatch(/root.yaml:1$/);
  });

  test.each([
    ["extends: gone.yaml", /gone.yaml: there is no such file.*commyard.yaml:1/],
    ["extends: other.yaml", /circle: .*commyard.yaml extends .*other.yaml extends .*commyard.yaml/],
    ["extends: {file: other.yaml}", /extends, from .*commyard.yaml:1.*must be a path/],
    ["extends: $NOWHERE/a.yaml", /extends, from .*NOWHERE is not set/],
  ])("%j is refused", (text, message) => {
    const files = { "commyard.yaml": text, "other.yaml": "extends: commyard.yaml" };
    expect(refusalOf({ files })).toMatch(message);
  });
});

describe("a path", () => {
  const withFile = (path: string, files = {}) => ({
    files: { "commyard.yaml": `scheduler-file: ${path}`, ...files },
    env: { HOME: "/home/me", SCRATCH: "/scratch", JOB: "7" },
  });

  test.each([
    ["~/s.json", "/home/me/s.json"],
    ["$SCRATCH/s-${JOB}.json", "/scratch/s-7.json"],
    ["/data/a~b/cost$.json", "/data/a~b/cost$.json"],
  ])("%s is read as a shell would", (written, meant) => {
    expect(settingsIn(withFile(written)).config.schedulerFile).toBe(meant);
  });

  test.each([
    ["$WORK/s.json", /scheduler-file, from .*commyard.yaml:1: the variable WORK is not set/],
    ["~other/s.json", /only ~\//],
    ["${WORK:-/tmp}/s.json", /only ~\//],
  ])("%s is refused with the cause", (written, message) => {
    expect(refusalOf(withFile(written))).toMatch(message);
  });

  test("that really has such a name keeps it", () => {
    const { config, root } = settingsIn(withFile("$SCRATCH/s.json", { "$SCRATCH/keep": "" }));
    expect(config.schedulerFile).toBe(join(root, "$SCRATCH/s.json"));
  });

  test("in a variable has only its first folder expanded", () => {
    const env = { HOME: "/home/me", COMMYARD_SCHEDULER_FILE: "~/$HOME.json" };
    expect(settingsIn({ env }).config.schedulerFile).toBe("/home/me/$HOME.json");
  });
});
