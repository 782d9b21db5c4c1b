import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { formatHostPort, parseAddress, parseHostPort } from "./address.ts";
import { lookUpHost } from "./hosts.ts";

const vectors: Record<string, { args: [never, never]; result: unknown }[]> = JSON.parse(
  readFileSync(new URL("../../../../test/vectors/values.json", import.meta.url), "utf8"),
);
const badAddress = expect.objectContaining({ code: "ERR_BAD_ADDRESS" });

describe("Dask's recorded answers", () => {
  // Dask lets these through, and fails later or reaches a port that nobody meant.
  const slips = new Set([
    "a://b://c",
    "://host",
    " tcp://host",
    "host:-1",
    "host:99999",
    "host: 80 ",
    "host:+80",
    "host:8_0",
    "user@host:80",
  ]);
  const split = (address: string) => {
    const { scheme = "tcp", location } = parseAddress(address);
    return [scheme, location] as const;
  };

  test.each(vectors.parse_address!.filter(({ args }) => typeof args[0] === "string" && !args[1]))(
    "parse_address $args",
    ({ args: [address], result }) => {
      if (slips.has(address)) return expect(() => split(address)).toThrow(badAddress);
      const [scheme, location] = result as [string, string];
      expect(split(address)).toEqual([scheme.toLowerCase(), location]);
    },
  );

  test.each(vectors.normalize_address!)("normalize_address $args", ({ args, result }) => {
    expect(split(args[0]).join("://")).toBe(result);
  });

  test.each(vectors.parse_host_port!)("parse_host_port $args", ({ args: [text, port], result }) => {
    const parse = () =>
      parseHostPort(
        String(text).includes("://") ? split(text)[1] : text,
        port === undefined ? port : Number(port),
      );
    if (result === "error" || slips.has(text)) expect(parse).toThrow(badAddress);
    else expect(Object.values(parse())).toEqual(result);
  });

  test.each(vectors.unparse_host_port!.filter(({ args }) => args[1] !== null))(
    "unparse_host_port $args",
    ({ args, result }) => expect(formatHostPort(...args)).toBe(result),
  );
});

test.each(["[::1]:0", "[::]:0", ":0", "[fe80::1%eth0]:8786"])(
  "%s survives parsing and formatting",
  (location) => {
    const { host, port } = parseHostPort(location);
    expect(formatHostPort(host, port)).toBe(location);
  },
);

test("a bare port is a port, and never a host", async () => {
  expect(parseAddress(8786)).toEqual({ scheme: undefined, location: ":8786" });
  expect(parseAddress("8786")).toEqual({ scheme: undefined, location: ":8786" });
  await expect(lookUpHost("8786")).rejects.toEqual(badAddress);
});

test("a line break in an address cannot forge a line of the message", () => {
  expect(() => parseHostPort("host\nforged:1")).toThrow(/^[^\n]*$/);
  expect(() => parseAddress("a\nb://host:1")).toThrow(/^[^\n]*$/);
});
