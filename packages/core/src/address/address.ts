import { CommError, quote } from "../errors.ts";

export interface Address {
  /** In lower case. Undefined when the address has none, and configuration decides. */
  readonly scheme: string | undefined;
  /** What follows `://`. Its meaning belongs to the protocol. */
  readonly location: string;
}

const SCHEME = /^[a-z][a-z0-9+.-]*$/i;

export function isScheme(text: string): boolean {
  return SCHEME.test(text);
}

/** Splits `scheme://location`. A bare port, as a number or as text, means `:port`. */
export function parseAddress(address: unknown): Address {
  if (typeof address === "number") return { scheme: undefined, location: `:${address}` };
  if (typeof address !== "string") {
    throw new CommError(
      "ERR_BAD_ADDRESS",
      `An address is a string such as "tcp://localhost:8786", not ${address === null ? "null" : typeof address}.`,
    );
  }
  if (/^\d+$/.test(address)) return { scheme: undefined, location: `:${address}` };

  const separator = address.indexOf("://");
  if (separator < 0) return { scheme: undefined, location: address };
  const scheme = address.slice(0, separator);
  const location = address.slice(separator + 3);
  if (!isScheme(scheme) || location.includes("://")) {
    throw new CommError(
      "ERR_BAD_ADDRESS",
      `${quote(address)} is not a valid address: write one scheme, with no blanks, as in tcp://localhost:8786.`,
    );
  }
  return { scheme: scheme.toLowerCase(), location };
}

export interface HostPort {
  /** Without brackets, with any IPv6 zone. Empty means every interface. */
  readonly host: string;
  readonly port: number;
}

const HOST_AND_PORT = /^(?:\[([^[\]]*)\]|([^:[\]]*))(?::([^:[\]]*))?$/;
const HOST_CHARACTERS = /^[\p{L}\p{M}\p{N}_.:%-]*$/u;
const MAX_PORT = 65_535;

/** Parses `host:port` or `[v6]:port`. The port may be left out only if there is a default. */
export function parseHostPort(location: string, defaultPort?: number): HostPort {
  const refuse = (why: string) =>
    new CommError("ERR_BAD_ADDRESS", `${quote(location)} is not a valid HOST:PORT: ${why}.`);

  const match = HOST_AND_PORT.exec(location);
  if (match === null)
    throw refuse("write one port, and an IPv6 host in brackets, as in [::1]:8786");
  const [, bracketed, bare, portText] = match;
  const host = bracketed ?? bare ?? "";
  if (!HOST_CHARACTERS.test(host)) throw refuse(`${quote(host)} is not a host name or IP address`);

  if (portText === undefined) {
    if (defaultPort === undefined) throw refuse("it has no port; add one, as in localhost:8786");
    return { host, port: defaultPort };
  }
  if (!/^\d+$/.test(portText) || Number(portText) > MAX_PORT) {
    throw refuse(`the port must be a whole number from 0 to ${MAX_PORT}, not ${quote(portText)}`);
  }
  return { host, port: Number(portText) };
}

/** The reverse of `parseHostPort`. */
export function formatHostPort(host: string, port: number): string {
  return host.includes(":") && !host.startsWith("[") ? `[${host}]:${port}` : `${host}:${port}`;
}
