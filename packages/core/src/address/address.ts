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
