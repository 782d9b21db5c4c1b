import { describe, expect, test } from "vitest";
import { collectWarnings, refusalOf, settingsIn } from "../../../../test/support/settings.ts";
import { optionsToEnvironment } from "./environment.ts";
import { defaultConfig } from "../../../../test/support/default-config.ts";

const PEM = "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n";

describe("layers", () => {
  test("with nothing set, every value is its default", () => {
    const settings = settingsIn();
    expect({ ...settings.config, ucx: {} }).toEqual(defaultConfig);
    expect(settings.config.timeouts.connect).toBe(30_000);
    expect(settings.config.ucx.spin).toBe(0.1);
    expect(settings.config.limits.messageSize).toBe(16 * 2 ** 30);
    expect(settings.entries().filter(({ isSet }) => isSet)).toEqual([]);
    expect(settings.sourceOf("protocol")).toBe("the default");
  });

  test.each([
    [1, "distributed.yaml:1 (distributed.comm.timeouts.connect)"],
    [2, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"],
    [3, "commyard.yaml:2"],
    [4, "COMMYARD_TIMEOUTS__CONNECT"],
    [5, "the option timeouts.connect"],
  ])("layer %i beats those below it, and is named as the source", (top, source) => {
    const settings = settingsIn({
      files: {
        ".config/dask/distributed.yaml": "distributed: {comm: {timeouts: {connect: 1s, tcp: 40}}}",
        ...(top >= 3 && { "commyard.yaml": "timeouts:\n  connect: 3s" }),
      },
      env: {
        ...(top >= 2 && { DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT: "2" }),
        ...(top >= 4 && { COMMYARD_TIMEOUTS__CONNECT: "4s" }),
      },
      options: { timeouts: { connect: top >= 5 ? 5000 : undefined } },
    });
    expect(settings.config.timeouts).toMatchObject({ connect: top * 1000, tcp: 40_000 });
    expect(settings.sourceOf("timeouts.connect")).toContain(source);
    expect([settings.isSet("timeouts"), settings.isSet("timeouts.close")]).toEqual([true, false]);
  });

  test("null restores the default, and an empty variable changes nothing", () => {
    const settings = settingsIn({
      files: { "commyard.yaml": "require-encryption: true\nshard: 1MB" },
      env: { COMMYARD_REQUIRE_ENCRYPTION: "", COMMYARD_SHARD: "None" },
    });
    expect(settings.config).toMatchObject({ requireEncryption: true, shard: defaultConfig.shard });
    expect(settings.isSet("shard")).toBe(false);
  });

  test("maps merge entry by entry, however an entry is spelled", () => {
    const settings = settingsIn({
      files: { "commyard.yaml": "ucx:\n  environment: {UCX_MEMTYPE_CACHE: y, tls: tcp, zcopy: 1}" },
      env: { COMMYARD_UCX__ENVIRONMENT__MEMTYPE_CACHE: "n", COMMYARD_BACKENDS__UCX: "ucx-legacy" },
      options: { ucx: { environment: { zcopy: null } } },
    });
    expect(settings.config.ucx.environment).toEqual({ "memtype-cache": "n", tls: "tcp" });
    expect(settings.sourceOf("ucx.environment.tls")).toContain("commyard.yaml:2");
    expect(settings.sourceOf("backends.ucx")).toBe("COMMYARD_BACKENDS__UCX");
  });

  test("with() checks its overrides, leaves the original alone and shares what is unchanged", () => {
    const base = settingsIn({ env: { COMMYARD_TIMEOUTS__CLOSE: "1s" } });
    const derived = base.with({ timeouts: { connect: "2s" } });
    expect(derived.config.timeouts).toMatchObject({ connect: 2000, close: 1000 });
    expect(derived.sourceOf("timeouts.close")).toBe("COMMYARD_TIMEOUTS__CLOSE");
    expect(base.config.timeouts.connect).toBe(30_000);
    expect(derived.config.limits).toBe(base.config.limits);
    expect(Object.isFrozen(derived.config.timeouts)).toBe(true);
    expect(base.with({})).toBe(base);
    expect(() => base.with({ timeouts: { connect: -1 } })).toThrow(/-1 for timeouts.connect/);
  });

  test("a child process gets the same settings through variables", () => {
    const options = {
      protocol: ["ucx", "tcp"],
      interface: [],
      portRange: { first: 9000, last: 9009 },
      contactAddress: "[::1]",
      schedulerFile: "[job] it's $(here) #1.json",
      backends: { "ucx-old": "ucx-legacy" },
      timeouts: { connect: 1234.5 },
      limits: { messageSize: 1_000_001 },
      tls: { key: PEM, minVersion: 1.3 },
      ucx: { tcp: false, spin: "20us", environment: { a: "none", b: '"quoted"', c: "1.10" } },
      cuda: { poolSize: 0.29, maximumPoolSize: "4GB" },
    } as const;
    const env = optionsToEnvironment(options);
    expect(env.COMMYARD_UCX__TCP).toBe("false");
    expect(settingsIn({ env }).config).toEqual(settingsIn({ options }).config);
  });
});

describe("values", () => {
  test.each([
    ["PROTOCOL", "UCX, tcp://", { protocol: ["ucx", "tcp"] }],
    ["PROTOCOL", "[ucx, tcp]", { protocol: ["ucx", "tcp"] }],
    ["INTERFACE", "['ib0', '10.0.0.0/8']", { interface: ["ib0", "10.0.0.0/8"] }],
    ["PORT_RANGE", "9000:9100", { portRange: { first: 9000, last: 9100 } }],
    ["TIMEOUTS__CONNECT", '"1.5 min"\r', { timeouts: { connect: 90_000 } }],
    ["HEARTBEAT__INTERVAL", "0", { heartbeat: { interval: 0 } }],
    ["UCX", '{"nvlink": true}', { ucx: { nvlink: true } }],
    ["COMPRESSION", "off", { compression: false }],
    ["TLS__MIN_VERSION", "TLSv1.3", { tls: { minVersion: "1.3" } }],
  ])("COMMYARD_%s=%j", (name, value, expected) => {
    expect(settingsIn({ env: { [`COMMYARD_${name}`]: value } }).config).toMatchObject(expected);
  });

  test.each([
    ["TIMEOUTS__CONNECT", "30", "with its unit"],
    ["TIMEOUTS__CONNECT", "0s", "above 0"],
    ["TIMEOUTS__CONNECT", "5w", "24 days"],
    ["SHARD", "1,000", "a size"],
    ["SOCKET_BACKLOG", "1.5", "whole number"],
    ["PORT_RANGE", "9000-99999", "65535"],
    ["PORT_RANGE", "9100-9000", "lowest first"],
    ["PROTOCOL", "tcp://host", "protocol's name"],
    ["PROTOCOL", "tls.", "protocol's name"],
    ["COMPRESSION", "true", "lz4"],
    ["UCX", "true", "COMMYARD_UCX__TCP"],
  ])("COMMYARD_%s=%s is refused with value, source and cure", (name, value, cure) => {
    const message = refusalOf({ env: { [`COMMYARD_${name}`]: value } });
    for (const part of [`"${value}"`, `from COMMYARD_${name}.`, cure]) {
      expect(message).toContain(part);
    }
  });

  test("a pool size is plainly bytes or a share", () => {
    const read = (poolSize: unknown) =>
      settingsIn({ options: { cuda: { poolSize } } }).config.cuda.poolSize;
    expect([0.5, "0.5", "50%"].map(read)).toEqual(Array(3).fill({ fraction: 0.5 }));
    expect(["100%", "1GB", 0].map(read)).toEqual([{ fraction: 1 }, { bytes: 1e9 }, { bytes: 0 }]);
    for (const poolSize of [1, "1", "1.0", 1.5, "101%", -0.5]) {
      expect(refusalOf({ options: { cuda: { poolSize } } })).toContain("write 100%");
    }
    const unlimited = settingsIn({ options: { cuda: { poolSize: "1GB", maximumPoolSize: 0 } } });
    expect(unlimited.config.cuda.maximumPoolSize).toBeNull();
  });

  test("secrets stay out of listings and messages", () => {
    const settings = settingsIn({
      options: { tls: { key: PEM, cert: "/etc/cert.pem" } },
      env: { COMMYARD_SCHEDULER_ADDRESS: "ws://me:c2VjcmV0@host" },
    });
    expect(settings.config.tls.key).toBe(PEM);
    expect(JSON.stringify(settings.entries())).toContain("/etc/cert.pem");
    const outputs = [
      JSON.stringify(settings.entries()),
      refusalOf({ env: { COMMYARD_TLS__KEY: PEM.replaceAll("\n", " ") } }),
      refusalOf({ env: { COMMYARD_TLS: PEM } }),
      refusalOf({ env: { COMMYARD_TLS__ROLE: PEM } }),
      refusalOf({ files: { "commyard.yaml": `tls:\n  key: "${PEM}` } }),
    ];
    for (const output of outputs) expect(output).not.toContain("c2VjcmV0");
  });
});

describe("unknown keys", () => {
  test.each([
    [
      { files: { "commyard.yaml": "\nucx:\n  nvlnk: true" } },
      /yaml:3\. Did you mean ucx\.nvlink\?/,
    ],
    [{ files: { "commyard.yaml": "nvlink: true" } }, /Did you mean ucx\.nvlink\?/],
    [{ files: { "commyard.yaml": "connect-timeout: 1s" } }, /Did you mean timeouts\.connect\?/],
    [{ files: { "commyard.yaml": "default-scheme: ucx" } }, /Did you mean protocol\?/],
    [{ files: { "commyard.yaml": "limits: {bananas: 1}" } }, /keys of limits are message-size/],
    [{ files: { "commyard.yaml": "bananas: 1" } }, /commyard config/],
    [{ env: { COMMYARD_UCX_NVLINK: "1" } }, /Did you mean COMMYARD_UCX__NVLINK\?/],
    [{ env: { COMMYARD_REQUIRE_ENCRYPTON: "1" } }, /mean COMMYARD_REQUIRE_ENCRYPTION\?/],
    [{ options: { ucx: { cudaCpy: true } } }, /Did you mean ucx\.cudaCopy\?/],
    [{ options: JSON.parse('{"__proto__": {"shard": 1}}') }, /Unknown setting/],
  ])("%j", (scene, message) => {
    expect(refusalOf(scene)).toMatch(message);
  });

  test("a variable unlike any key warns, and reserved names are not keys", () => {
    const warnings = collectWarnings();
    const names = ["BANANAS", "TEST_PYTHON", "CLUSTER_RANK", "SETUP_JOBS"];
    settingsIn({ env: Object.fromEntries(names.map((name) => [`COMMYARD_${name}`, "1"])) });
    expect(warnings).toMatchObject([
      { code: "COMMYARD_UNKNOWN_SETTING", message: expect.stringContaining("BANANAS") },
    ]);
  });
});

describe("conflicts", () => {
  test("a lower bound above its upper bound names both sources", () => {
    expect(
      refusalOf({
        env: { COMMYARD_CUDA__POOL_SIZE: "2GB" },
        options: { cuda: { maximumPoolSize: "1GB" } },
      }),
    ).toMatch(/2GB, from COMMYARD_CUDA__POOL_SIZE.*1GB, from the option cuda.maximumPoolSize/);
    expect(refusalOf({ options: { tls: { minVersion: 1.3, maxVersion: 1.2 } } })).toContain(
      "above",
    );
  });

  test("UCX flags contradict a protocol that is not UCX", () => {
    const env = { COMMYARD_UCX__NVLINK: "true", COMMYARD_PROTOCOL: "tcp" };
    expect(refusalOf({ env })).toMatch(/COMMYARD_UCX__NVLINK.*COMMYARD_PROTOCOL/);
    expect(settingsIn({ env, options: { protocol: "ucx,tcp" } }).config.ucx.nvlink).toBe(true);
  });

  test("a stronger layer may choose TCP over a site's UCX flags, with a warning", () => {
    const warnings = collectWarnings();
    settingsIn({ env: { COMMYARD_UCX__INFINIBAND: "true" } }).with({ protocol: "tcp" });
    expect(warnings).toMatchObject([{ code: "COMMYARD_UCX_FLAGS_UNUSED" }]);
  });
});

describe("a backend's own keys", () => {
  const plugins = {
    tcp: undefined,
    "carrier-pigeon": {
      "flock-size": { type: "integer", default: 4 },
      rest: { type: "duration", default: "1m" },
      breed: { type: "string", choices: ["homer", "tumbler"] },
      token: { type: "string", secret: true },
    },
  };

  test("get defaults, layers, sources and secrecy", () => {
    const settings = settingsIn({
      plugins,
      files: { "commyard.yaml": "plugins: {carrier-pigeon: {token: hush}}" },
      env: { COMMYARD_PLUGINS__CARRIER_PIGEON__FLOCK_SIZE: "9" },
    });
    expect(settings.config.plugins).toEqual({
      "carrier-pigeon": { flockSize: 9, rest: 60_000, breed: null, token: "hush" },
    });
    expect(settings.sourceOf("plugins.carrier-pigeon.token")).toContain("commyard.yaml:1");
    expect(JSON.stringify(settings.entries())).not.toContain("hush");
  });

  test("get checks and suggestions", () => {
    const refusal = (values: object) =>
      refusalOf({ plugins, options: { plugins: { "carrier-pigeon": values } } });
    expect(refusal({ breed: "crow" })).toContain("one of homer, tumbler");
    expect(refusal({ flokSize: 1 })).toContain("mean plugins.carrier-pigeon.flockSize");
  });

  test("only warn when the backend is not installed", () => {
    const warnings = collectWarnings();
    settingsIn({ plugins, files: { "commyard.yaml": "plugins: {carier-pigeon: {rest: 1s}}" } });
    expect(warnings).toMatchObject([
      { message: expect.stringContaining("plugins.carrier-pigeon") },
    ]);
  });

  test.each([
    [[]],
    [{ a: 1 }],
    [{ a: { type: "float" } }],
    [{ a: { type: "size", default: "x" } }],
  ])("the bad declaration %j names its backend", (pigeon) => {
    expect(refusalOf({ plugins: { pigeon } })).toMatch(/backend "pigeon" declares/);
  });
});

test("what Kubernetes sets for a Service is not a setting", () => {
  const warnings = collectWarnings();
  const links = ["", "_TLS", "_UCX", "_SCHEDULER"].flatMap((service) =>
    Object.entries({
      PORT: "tcp://127.0.0.1:8786",
      SERVICE_HOST: "127.0.0.1",
      SERVICE_PORT: "8786",
      SERVICE_PORT_COMM: "8786",
      PORT_8786_TCP: "tcp://127.0.0.1:8786",
      PORT_8786_TCP_ADDR: "127.0.0.1",
    }).map(([name, value]) => [`COMMYARD${service}_${name}`, value]),
  );
  const env = { ...Object.fromEntries(links), COMMYARD_PORT_RANGE: "9000-9001" };
  expect(settingsIn({ env }).config.portRange).toEqual({ first: 9000, last: 9001 });
  expect(warnings).toEqual([]);
});
