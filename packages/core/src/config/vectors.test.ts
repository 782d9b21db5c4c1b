// Our readers beside results recorded from Dask. Each deliberate difference is listed.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parsePythonLiteral } from "../dask/config/python-literal.ts";
import { size } from "./setting-types.ts";
import { parseDuration } from "./units.ts";

const vectors = JSON.parse(
  readFileSync(new URL("../../../../test/vectors/values.json", import.meta.url), "utf8"),
);
const REFUSED = "error";

test("sizes", () => {
  const ours = new Map<unknown, unknown>([
    ...["MB", "", " ", "-1kB", "-1.5", -1.9, true, "8PiB"].map((raw) => [raw, REFUSED] as const),
    ["1.001kB", 1001],
    ["1kB\n", 1000],
  ]);
  for (const { args, result } of vectors.parse_bytes) {
    const read = size(0).parse(args[0], { dialect: "dask" }) ?? REFUSED;
    expect(read, JSON.stringify(args)).toBe(ours.get(args[0]) ?? result);
  }
});

test("durations", () => {
  const ours = new Map<unknown, unknown>([
    ...["s", "ms"].map((raw) => [raw, REFUSED] as const),
    ...Object.entries({ ".5s": 0.5, "+1s": 1, "1min": 60, "1sec": 1, "1hr": 3600 }),
  ]);
  for (const { args, result } of vectors.parse_timedelta) {
    const [raw, bareUnit = "s"] = args;
    const read = parseDuration(String(raw), bareUnit || undefined) ?? -1;
    const seconds = ours.get(raw) ?? result ?? REFUSED;
    if (seconds === REFUSED) expect(read, JSON.stringify(args)).toBeLessThan(0);
    else expect(read, JSON.stringify(args)).toBeCloseTo(seconds * 1000, 9);
  }
});

test("variables' values", () => {
  const ours = new Map<string, unknown>([
    // JSON is understood too.
    ["[true]", [true]],
    ['{"x": null}', { x: null }],
    // What no setting takes stays text, and is refused by the key's own type.
    ...["{1, 2}", "{[1]: 2}", "b'x'", "1j"].map((text) => [text, text] as const),
    ["1e999", Infinity],
    ["18446744073709551616", 2 ** 64],
  ]);
  let compared = 0;
  for (const { args, result } of vectors.collect_env) {
    if (Object.keys(args[0]).join() !== "DASK_A") continue;
    const text = args[0].DASK_A;
    expect(parsePythonLiteral(text), text).toEqual(ours.get(text) ?? result.a);
    compared++;
  }
  expect(compared).toBeGreaterThan(40);
});
