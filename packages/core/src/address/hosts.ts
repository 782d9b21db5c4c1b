import { isIP } from "node:net";
import { CommError, quote } from "../errors.ts";

/** The numeric addresses of a host, in the resolver's order. */
export async function lookUpHost(host: string): Promise<string[]> {
  if (isIP(host) !== 0) return [host];
  // The system resolver would read "8786" or "10.1" as an IPv4 address that nobody meant.
  if (/^[\d.]+$|:/.test(host)) {
    throw new CommError(
      "ERR_BAD_ADDRESS",
      `${quote(host)} is not an IP address or a host name. Write HOST:PORT, as in 127.0.0.1:8786.`,
    );
  }
  const found = await process.getBuiltinModule("node:dns/promises").lookup(host, { all: true });
  return [...new Set(found.map(({ address }) => address))];
}

export function isWildcard(host: string): boolean {
  return host === "" || host === "0.0.0.0" || (isIP(host) === 6 && /^[0:]+$/.test(host));
}

export function isLoopback(ip: string): boolean {
  return ip.startsWith("127.") || ip === "::1";
}

/** A dual-stack socket shows an IPv4 address as `::ffff:10.0.0.5`. */
export function plainIp(ip: string): string {
  return ip.replace(/^::ffff:(?=[\d.]+$)/i, "");
}
