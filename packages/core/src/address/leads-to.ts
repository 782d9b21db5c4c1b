import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { parseHostPort } from "./host-port.ts";
import { isLoopback, isWildcard, lookUpHost, plainIp } from "./hosts.ts";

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
