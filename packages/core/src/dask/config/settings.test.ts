import { describe, expect, test } from "vitest";
import { collectWarnings, refusalOf, settingsIn } from "../../../../../test/support/settings.ts";

const USER_FILE = ".config/dask/distributed.yaml";
const backlog = (value: number) => `{"distributed": {"comm": {"socket-backlog": ${value}}}}`;

test("an existing RAPIDS set-up applies as it is", () => {
  const warnings = collectWarnings();
  const { config } = settingsIn({
    env: {
      DASK_DISTRIBUTED__COMM__UCX__CREATE_CUDA_CONTEXT: "True",
      DASK_DISTRIBUTED__RMM__POOL_SIZE: "1GB",
      DASK_DISTRIBUTED_UCXX__NVLINK: "True",
      DASK_SCHEDULER_ADDRESS: "ucx://head:8786",
      DASK_DISTRIBUTED__WORKER__MEMORY__TARGET: "0.6",
    },
    files: {
      ".config/dask/jobqueue.yaml": "jobqueue: [not ours, and broken",
      [USER_FILE]: `
distributed:
  scheduler: {work-stealing: off}
  comm:
    default_scheme: ucx
    compression: auto
    timeouts: {connect: 1:30, tcp: 45s}
    retry: {count: 0}
    websockets: {shard: 1MiB}
    tls: {min-version: 1.3, ca-file: ca.pem, worker: {cert: w.pem, key: null}}
    ucx: {infiniband: yes}`,
    },
  });
  expect(config).toMatchObject({
    protocol: ["ucx"],
    compression: "auto",
    schedulerAddress: "ucx://head:8786",
    timeouts: { connect: 90_000, tcp: 45_000 },
    ws: { shard: 2 ** 20 },
    tls: { minVersion: "1.3", caFile: "ca.pem", worker: { cert: "w.pem", key: null } },
    ucx: { nvlink: true, infiniband: true, tcp: null },
    cuda: { createContext: true, poolSize: { bytes: 1e9 } },
  });
  expect(warnings).toEqual([]);
});

describe('the text "false" never turns a feature on', () => {
  const variable = "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION";
  const scenes = (value: string) => [
    { env: { [variable]: value } },
    { files: { [USER_FILE]: `distributed:\n  comm:\n    require-encryption: ${value}` } },
    { env: { COMMYARD_REQUIRE_ENCRYPTION: value } },
    { files: { "commyard.yaml": `require_encryption: ${value}` } },
  ];
  const read = (value: string) =>
    scenes(value).map((scene) => settingsIn(scene).config.requireEncryption);

  test.each(["false", "False", "'false'", "off", "0", "None", "null", ""])("%j is off", (value) => {
    expect(read(value)).toEqual([false, false, false, false]);
  });

  test.each(["true", "True", "yes", "1"])("%j is on", (value) => {
    expect(read(value)).toEqual([true, true, true, true]);
  });

  test("junk is refused, naming key and source", () => {
    const sources = [variable, "distributed.yaml:3", "COMMYARD_REQUIRE", "commyard.yaml:1"];
    for (const [index, scene] of scenes("flase").entries()) {
      expect(refusalOf(scene)).toContain('"flase" for require-encryption');
      expect(refusalOf(scene)).toContain(sources[index]);
    }
  });
});

test("files apply in Dask's order", () => {
  const names = [
    "etc/a.yml",
    "conda/etc/dask/a.yaml",
    ".config/dask/B.YAML",
    ".config/dask/a.json",
    "extra",
  ];
  for (let count = 1; count <= names.length; count++) {
    const files = names.slice(0, count).map((name, index) => [name, backlog(index + 1)]);
    const { config } = settingsIn({
      files: { ...Object.fromEntries(files), ".config/dask/z.bak": backlog(99) },
      env: { CONDA_PREFIX: "<root>/conda", DASK_CONFIG: "<root>/extra" },
    });
    expect(config.socketBacklog).toBe(count);
  }
});

test("what a parent Dask process hands down lies between files and variables", () => {
  const comm = '{"socket-backlog": 2, "shard": "2MB"}';
  const inherited = `{"distributed": {"comm": ${comm}, "admin": {"limit": Infinity}}}`;
  const { config } = settingsIn({
    files: { [USER_FILE]: backlog(1) },
    env: {
      DASK_DISTRIBUTED__COMM__SHARD: "3MB",
      DASK_INTERNAL_INHERIT_CONFIG: Buffer.from(inherited).toString("base64url"),
    },
  });
  expect(config).toMatchObject({ socketBacklog: 2, shard: 3e6 });
  expect(refusalOf({ env: { DASK_INTERNAL_INHERIT_CONFIG: "junk" } })).toContain("Unset it");
});

test("an old name beats the new one in its own layer only", () => {
  const files = { [USER_FILE]: "socket-backlog: 1\ndistributed: {comm: {socket-backlog: 2}}" };
  expect(settingsIn({ files }).config.socketBacklog).toBe(1);
  const env = { DASK_DISTRIBUTED__COMM__SOCKET_BACKLOG: "3", DASK_RMM__POOL_SIZE: "1e9" };
  expect(settingsIn({ files, env }).config).toMatchObject({
    socketBacklog: 3,
    cuda: { poolSize: { bytes: 1e9 } },
  });
});

test("distributed-ucxx wins unless it is null, and its environment is taken whole", () => {
  const { config } = settingsIn({
    files: { [USER_FILE]: "distributed-ucxx: {tcp: false, rdmacm: null, environment: {a-b: n}}" },
    env: {
      DASK_DISTRIBUTED__COMM__UCX__TCP: "True",
      DASK_DISTRIBUTED__COMM__UCX__RDMACM: "True",
      DASK_DISTRIBUTED__COMM__UCX__ENVIRONMENT: "{'c-d': 1}",
    },
  });
  expect(config.ucx).toMatchObject({ tcp: false, rdmacm: true });
  expect(config.ucx.environment).toEqual({ "a-b": "n" });
});

test("a comm key that cannot be honoured warns once", () => {
  const warnings = collectWarnings();
  const env = {
    DASK_DISTRIBUTED__COMM__RETRY__COUNT: "5",
    DASK_DISTRIBUTED__COMM__TIMEOUT__CONNECT: "5s",
  };
  settingsIn({ env });
  settingsIn({ env });
  const code = "COMMYARD_DASK_SETTING_IGNORED";
  expect(warnings).toMatchObject([
    { code, message: expect.stringContaining("DASK_DISTRIBUTED__COMM__RETRY__COUNT") },
    { code, message: expect.stringContaining("Did you mean distributed.comm.timeouts.connect?") },
  ]);
});

test("the stock default-scheme is not a choice of protocol", () => {
  const files = { [USER_FILE]: "distributed: {comm: {default-scheme: tcp}}" };
  expect(settingsIn({ files }).isSet("protocol")).toBe(false);
});

test("a broken file that may hold comm keys is an error, as it is to Dask", () => {
  expect(refusalOf({ files: { [USER_FILE]: "distributed:\n  comm: {" } })).toMatch(/yaml:\d/);
});

test.each([
  ["a list that closes under its key", "  worker:\n    preload: [\n      a,\n    ]"],
  ["a map at the margin", "  worker: {\nlifetime: 1\n}"],
  ["quoted text that runs on at the margin", '  admin:\n    log-format: "a\nb"'],
])("a file with %s is read, as Dask reads it", (_, other) => {
  const files = { [USER_FILE]: `distributed:\n${other}\n  comm:\n    socket-backlog: 010` };
  const settings = settingsIn({ files });
  expect(settings.config.socketBacklog).toBe(8);
  expect(settings.sourceOf("socket-backlog")).toMatch(/distributed.yaml:[67] /);
});
