import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { CommError, quote } from "../errors.ts";
import { parseHostPort } from "./address.ts";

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

/** Whether dialling a numeric location reaches one of a listener's own, with nothing in between. */
export async function leadsTo(dialled: string, locations: readonly string[]): Promise<boolean> {
  if (locations.includes(dialled)) return true;
  // A location that is no HOST:PORT, or a name that does not resolve, matches nothing more.
  const matches = locations.map((own) => sameSocket(dialled, own).catch(() => false));
  return (await Promise.all(matches)).includes(true);
}

async function sameSocket(dialled: string, location: string): Promise<boolean> {
  const [target, own] = [parseHostPort(dialled), parseHostPort(location)];
  const ip = plainIp(target.host);
  if (target.port !== own.port) return false;
  if (!isWildcard(own.host)) return (await lookUpHost(own.host)).map(plainIp).includes(ip);
  if (isIP(own.host) === 4 && isIP(ip) === 6) return false;
  const interfaces = Object.values(networkInterfaces()).flat();
  return isLoopback(ip) || interfaces.some((one) => one?.address === ip);
}
