import assert from "node:assert/strict";
import fc from "fast-check";
import { describe, test } from "vitest";
import {
  formatHostPort,
  parseAddress,
  parseHostPort,
} from "../../packages/core/src/address/address.ts";
import { optionsToEnvironment } from "../../packages/core/src/config/environment.ts";
import { loadSettings } from "../../packages/core/src/config/load.ts";
import {
  formatBytes,
  formatDuration,
  parseBytes,
  parseDuration,
} from "../../packages/core/src/config/units.ts";
import { parsePythonLiteral } from "../../packages/core/src/dask/config/python-literal.ts";
import { collectWarnings, settingsIn, UCX_KEYS } from "../support/settings.ts";
import { mayRefuse, runs } from "./support.ts";

const PLUGINS = { ucxx: UCX_KEYS };

/** Text made of the pieces that a parser looks for, among others. */
const textOf = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 6 },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 7 },
    )
    .map((parts) => parts.join(""));

describe("addresses", () => {
  test("a host and port survive formatting and parsing", () => {
    const host = fc.oneof(
      fc.domain(),
      fc.ipV4(),
      fc.ipV6(),
      fc.ipV6().map((ip) => `${ip}%eth0`),
      fc.constant(""),
    );
    fc.assert(
      fc.property(fc.constantFrom("tcp", "UCX-old"), host, fc.nat(65_535), (scheme, name, port) => {
        const address = parseAddress(`${scheme}://${formatHostPort(name, port)}`);
        assert.equal(address.scheme, scheme.toLowerCase());
        assert.deepEqual(parseHostPort(address.location), { host: name, port });
      }),
      runs(1000),
    );
  });

  test("fuzz: any text is refused, or means the same once written out", async () => {
    const text = textOf(
      "tcp",
      "://",
      ":",
      "::1",
      "[",
      "]",
      "%",
      "80",
      "65536",
      "-1",
      "a.b",
      "/",
      " ",
      "\n",
      "@",
    );
    await fc.assert(
      fc.asyncProperty(text, (written) =>
        mayRefuse(["ERR_BAD_ADDRESS"], () => {
          const { host, port } = parseHostPort(parseAddress(written).location, 0);
          assert.ok(Number.isInteger(port) && port >= 0 && port <= 65_535);
          assert.doesNotMatch(host, /[\s/@]/);
          assert.deepEqual(parseHostPort(formatHostPort(host, port)), { host, port });
        }),
      ),
      runs(5000),
    );
  });
});

describe("settings", () => {
  const text = textOf(
    ..."0 1 - . e 1e999 9007199254740993 _ s ms GiB % true None null [ ] { } ( , : ' \" \\ # __proto__ tcp".split(
      " ",
    ),
    " ",
  );

  function loader() {
    collectWarnings();
    const defaults = settingsIn();
    const { root } = defaults;
    const load = (env: object, options?: object) =>
      loadSettings({
        plugins: () => ({ manifests: PLUGINS, unusedSections: [] }),
        root,
        env: { HOME: root, DASK_ROOT_CONFIG: root, ...env },
        options,
      });
    return { load, keys: defaults.entries().map(({ key }) => key) };
  }

  const treeOf = (key: string, value: unknown) =>
    key.split(".").reduceRight((inner, name) => ({ [name]: inner }), value) as object;

  test("sizes and durations survive formatting and parsing", () => {
    const amount = fc
      .tuple(fc.nat(), fc.constantFrom(1, 1000, 1024, 60_000, 2 ** 20))
      .map(([a, b]) => a * b);
    fc.assert(
      fc.property(amount, (bytes) => parseBytes(formatBytes(bytes)) === bytes),
      runs(1000),
    );
    fc.assert(
      fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)) === ms),
      runs(1000),
    );
  });

  test("a Dask variable that holds JSON reads as JSON, and any other text reads at all", () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const json = JSON.stringify(value);
        assert.deepEqual(parsePythonLiteral(json), JSON.parse(json));
      }),
      runs(1000),
    );
    fc.assert(
      fc.property(text, (written) => parsePythonLiteral(written) !== undefined),
      runs(2000),
    );
  });

  test("fuzz: any variable is refused, or shows a value that gives the same settings", async () => {
    const { load, keys } = loader();
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...keys), text, async (key, written) => {
        const name = `COMMYARD_${key.toUpperCase().replaceAll(".", "__").replaceAll("-", "_")}`;
        let settings: ReturnType<typeof load> | undefined;
        await mayRefuse(["ERR_BAD_CONFIG"], () => (settings = load({ [name]: written })));
        const shown = settings?.entries(key);
        if (shown?.length !== 1 || shown[0].key !== key || shown[0].value === "(hidden)") return;
        assert.deepEqual(load({}, treeOf(key, shown[0].value)).config, settings?.config);
      }),
      runs(1500),
    );
  });

  test("fuzz: any option is refused, or reaches a child process unchanged", async () => {
    const { load, keys } = loader();
    const number = fc.oneof(
      fc.integer().map((it) => it / 4),
      fc.constantFrom(NaN, Infinity, 1e21),
    );
    const value = fc.oneof(text, number, fc.boolean(), fc.array(text), fc.dictionary(text, text));
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...keys), value, (key, given) =>
        mayRefuse(["ERR_BAD_CONFIG"], () => {
          const options = treeOf(key, given);
          const { config } = load({}, options);
          assert.deepEqual(load(optionsToEnvironment(options, PLUGINS)).config, config);
        }),
      ),
      runs(1500),
    );
    assert.deepEqual(Object.keys(Object.prototype), []);
  });
});
