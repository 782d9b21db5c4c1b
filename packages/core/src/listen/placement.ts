import { isIP } from "node:net";
import { formatHostPort, type HostPort, parseAddress, parseHostPort } from "../address/address.ts";
import { isLoopback, isWildcard, lookUpHost } from "../address/hosts.ts";
import { ownAddress, resolveInterface, wildcardHost } from "../address/interfaces.ts";
import { warn } from "../diagnostics.ts";
import { CommError, messageOf, quote } from "../errors.ts";
import type { CallSettings, Route } from "../route.ts";

/** Where a `host-port` listener binds, and what it advertises. */
export interface Placement {
  /** The host as the user wrote it. */
  readonly hostname: string;
  /** Numeric hosts to try, in order. */
  readonly hosts: readonly string[];
  readonly ports: { readonly first: number; readonly last: number };
  contactFor(bound: HostPort): string;
}

const PLACEMENT_KEYS = ["interface", "port-range", "contact-address"];

export async function placeListener(
  { context, terms }: Route,
  location: string,
  call: CallSettings,
  peerAddress: string | undefined,
): Promise<Placement> {
  const { host, port } = parseHostPort(location, 0);
  const ports = portsFor(port, call);
  const contact = configuredContact(context.scheme, call);
  const { hosts, onInterface } = await hostsFor(host, call);

  const [first = ""] = hosts;
  const guess =
    !contact && !onInterface && isWildcard(first)
      ? await ownAddress(first, hostOf(peerAddress))
      : undefined;
  const named = !isWildcard(host) && isIP(host) === 0;

  return {
    hostname: host,
    hosts,
    ports,
    contactFor(bound) {
      if (contact) return formatHostPort(contact.host, contact.port || bound.port);
      const ip = isWildcard(bound.host) ? (onInterface ?? guess ?? bound.host) : bound.host;
      const meantLoopback = guess === undefined && (!named || /(^|\.)localhost\.?$/i.test(host));
      if (isLoopback(ip) && !meantLoopback) warnOfLoopback(location, ip);
      // A certificate is checked against the host name, so an encrypted listener advertises that.
      return formatHostPort(named && terms.encrypted ? host : ip, bound.port);
    },
  };
}

/** For protocols without hosts and ports. Only the call's settings count: the registry's serve others. */
export function refusePlacementSettings(scheme: string, call: CallSettings): void {
  const key = PLACEMENT_KEYS.find((candidate) => isOverridden(candidate, call));
  if (key !== undefined) cannotHonour(key, `${scheme}:// has no hosts or ports`, call);
}

async function hostsFor(
  host: string,
  call: CallSettings,
): Promise<{ hosts: string[]; onInterface?: string }> {
  const choices = call.config.interface;
  const hosts = host === "" ? [] : await lookUpHost(host);
  if (choices.length === 0) return { hosts: host === "" ? [wildcardHost()] : hosts };

  const resolve = () => resolveInterface(choices, call.settings.sourceOf("interface"));
  if (host === "") return { hosts: [resolve()[0].address] };
  if (isWildcard(host)) {
    const usable = resolve().find(({ family }) => family === 4 || isIP(host) === 6);
    if (usable === undefined) cannotHonour("interface", "it has no IPv4 address", call);
    return { hosts, onInterface: usable?.address };
  }

  let matching: string[] = [];
  try {
    const addresses = resolve().map(({ address }) => address);
    matching = hosts.filter((ip) => addresses.includes(ip));
  } catch (error) {
    if (isOverridden("interface", call)) throw error;
  }
  if (matching.length > 0) return { hosts: matching };
  cannotHonour("interface", `the address names the host ${quote(host)}, which is not on it`, call);
  return { hosts };
}

/** A peer at a path, as on unix://, has no host and so no route. */
function hostOf(address: string | undefined): string | undefined {
  if (address === undefined) return undefined;
  const { location } = parseAddress(address);
  return location.includes("/") ? undefined : parseHostPort(location, 0).host || undefined;
}

function portsFor(port: number, call: CallSettings): Placement["ports"] {
  const range = call.config.portRange;
  if (range === null) return { first: port, last: port };
  const { first, last } = range;
  if (port === 0) return { first, last };
  if (port < first || port > last) {
    cannotHonour("port-range", `the address names port ${port}, which is outside it`, call);
  }
  return { first: port, last: port };
}

/** Port 0 stands for the port that gets bound. */
function configuredContact(scheme: string, call: CallSettings): HostPort | undefined {
  const text = call.config.contactAddress;
  if (text === null) return undefined;
  const refuse = (why: string, cause?: unknown) =>
    new CommError(
      "ERR_BAD_CONFIG",
      `contact-address ${quote(text)} (from ${call.settings.sourceOf("contact-address")}) cannot be used: ${why}`,
      { cause },
    );

  let address, contact;
  try {
    address = parseAddress(isIP(text) === 6 ? `[${text}]` : text);
    contact = parseHostPort(address.location, 0);
  } catch (error) {
    throw refuse(messageOf(error), error);
  }
  if (isWildcard(contact.host)) throw refuse("it must name a host that peers can reach.");
  if (address.scheme !== undefined && address.scheme !== scheme) {
    throw refuse(`the listener uses ${scheme}://. Leave the scheme out, or make the two agree.`);
  }
  return contact;
}

function isOverridden(key: string, { overridden, settings }: CallSettings): boolean {
  return overridden.includes(key) && settings.isSet(key);
}

/** An address overrules a site's setting with a warning. The call's own setting is an error. */
function cannotHonour(key: string, why: string, call: CallSettings): void {
  const message = `${key} (from ${call.settings.sourceOf(key)}) cannot apply to this listener: ${why}. Change the address, or remove the setting.`;
  if (isOverridden(key, call)) throw new CommError("ERR_BAD_CONFIG", message);
  warn({ code: "COMMYARD_SETTING_UNUSED", subject: key, message });
}

function warnOfLoopback(location: string, ip: string): void {
  warn({
    code: "COMMYARD_LOOPBACK_CONTACT",
    subject: ip,
    message:
      `The listener on ${quote(location)} advertises ${ip}, which other machines cannot reach. ` +
      "Set interface or contact-address, or listen on 127.0.0.1 if that is what you want.",
  });
}
