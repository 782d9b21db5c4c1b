import fs from "node:fs";
import { isIP } from "node:net";
import { isLoopback, lookUpHost } from "./hosts.ts";
import { listInterfaces } from "./interfaces.ts";

const LOCAL_BRIDGE = /^(docker|br-|virbr|veth|cni|podman|lxc|lxd)/;
const DISCARD_PORT = 9;

/**
 * The address at which others can reach a listener on a wildcard host: the one that the route to
 * `peerHost` leaves from, or else the best in the interface table.
 */
export async function ownAddress(wildcard: string, peerHost?: string): Promise<string> {
  // A listener on "::" takes IPv4 too.
  const usable = (ip: string) => isIP(wildcard) === 6 || isIP(ip) === 4;

  const peers = peerHost === undefined ? [] : await lookUpHost(peerHost).catch(() => []);
  for (const peer of peers.filter(usable)) {
    const source = await sourceOfRouteTo(peer);
    // A peer on this machine says nothing of how the others get here.
    if (source !== undefined && !isLoopback(source)) return source;
  }

  const present = listInterfaces().filter(({ address }) => usable(address));
  const routable = present.filter(({ reach }) => reach === "network");
  const gatewayInterface = defaultRouteInterface();
  const best =
    routable.find(({ name }) => name === gatewayInterface) ??
    routable.find(({ name }) => !LOCAL_BRIDGE.test(name)) ??
    present[0];
  return best?.address ?? (isIP(wildcard) === 6 ? "::1" : "127.0.0.1");
}

/** Connecting a datagram socket consults the routing table and sends nothing. */
async function sourceOfRouteTo(ip: string): Promise<string | undefined> {
  const { default: dgram } = await import("node:dgram");
  const socket = dgram.createSocket(isIP(ip) === 6 ? "udp6" : "udp4");
  try {
    await new Promise<void>((resolve, reject) => {
      socket.once("error", reject).once("connect", resolve).connect(DISCARD_PORT, ip);
    });
    return socket.address().address;
  } catch {
    return undefined;
  } finally {
    socket.close();
  }
}

function defaultRouteInterface(): string | undefined {
  try {
    return /^(\S+)\t0{8}\t/m.exec(fs.readFileSync("/proc/net/route", "utf8"))?.[1];
  } catch {
    return undefined;
  }
}
