import fs from "node:fs";
import { BlockList, isIP } from "node:net";
import os from "node:os";
import { CommError, quote } from "../errors.ts";
import { isLoopback, lookUpHost } from "./hosts.ts";

export interface InterfaceAddress {
  readonly name: string;
  /** A link-local IPv6 address has its zone, without which it cannot be bound. */
  readonly address: string;
  readonly family: 4 | 6;
  readonly reach: "network" | "link" | "loopback";
}

const REACH_ORDER = ["network", "link", "loopback"];

/** This machine's addresses, those that a peer is likeliest to reach first. */
export function listInterfaces(): InterfaceAddress[] {
  return Object.entries(os.networkInterfaces())
    .flatMap(([name, entries = []]) =>
      entries.map(({ address, internal }): InterfaceAddress => {
        const family = address.includes(":") ? 6 : 4;
        const linkLocal = /^(fe[89ab].:|169\.254\.)/i.test(address);
        return {
          name,
          address: linkLocal && family === 6 ? `${address}%${name}` : address,
          family,
          reach: internal ? "loopback" : linkLocal ? "link" : "network",
        };
      }),
    )
    .sort(
      (a, b) => REACH_ORDER.indexOf(a.reach) - REACH_ORDER.indexOf(b.reach) || a.family - b.family,
    );
}

/**
 * The addresses of the first choice that this machine has, best first. A choice is an interface's
 * name, a subnet or an IP address. `source` says where the setting came from.
 */
export function resolveInterface(
  choices: readonly string[],
  source: string,
): [InterfaceAddress, ...InterfaceAddress[]] {
  const present = listInterfaces();
  for (const matches of choices.map((choice) => matcherFor(choice, source))) {
    const [best, ...others] = present.filter(matches);
    if (best !== undefined) return [best, ...others];
  }
  const found = present.map(({ name, address }) => `${name} ${address}`).join(", ");
  throw new CommError(
    "ERR_BAD_CONFIG",
    `No network interface of ${os.hostname()} matches interface ${choices.map(quote).join(" or ")} ` +
      `(from ${source}). It has: ${found || "none"}. Give a subnet, or a list that covers every node.`,
  );
}

function matcherFor(choice: string, source: string): (entry: InterfaceAddress) => boolean {
  const [network = "", prefix, ...rest] = choice.split("/");
  const family = isIP(network);
  if (family === 0 && prefix === undefined) return ({ name }) => name === choice;

  const bits = family === 4 ? 32 : 128;
  const length = prefix === undefined ? bits : /^\d+$/.test(prefix) ? Number(prefix) : Infinity;
  if (family === 0 || length > bits || rest.length > 0) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `interface ${quote(choice)} (from ${source}) is not a subnet. Write one as 10.1.0.0/16 or fd00::/64.`,
    );
  }
  const type = family === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, length, type);
  return (entry) => entry.family === family && subnet.check(entry.address.replace(/%.*/, ""), type);
}

/** The host that means "every interface", in the family that this machine really has. */
export function wildcardHost(): string {
  const present = listInterfaces();
  const best = present.find(({ reach }) => reach !== "link");
  return best?.family === 6 ? "::" : "0.0.0.0";
}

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
