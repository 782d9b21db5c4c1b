/** Stable identifiers: match on these, never on a message. New ones may be added. */
export type CommErrorCode =
  | "ERR_ABORTED"
  | "ERR_ADDRESS_IN_USE"
  | "ERR_BACKEND_UNAVAILABLE"
  | "ERR_BAD_ADDRESS"
  | "ERR_BAD_ARGUMENT"
  | "ERR_BAD_CONFIG"
  | "ERR_CALL_TIMEOUT"
  | "ERR_CLOSE_TIMEOUT"
  | "ERR_CLUSTER"
  | "ERR_COMM_CLOSED"
  | "ERR_CONNECT_FAILED"
  | "ERR_CONNECT_TIMEOUT"
  | "ERR_CUDA"
  | "ERR_ENCRYPTION_REQUIRED"
  | "ERR_HANDLER"
  | "ERR_HANDSHAKE_TIMEOUT"
  | "ERR_LISTEN_FAILED"
  | "ERR_MESSAGE_TOO_LARGE"
  | "ERR_OUT_OF_MEMORY"
  | "ERR_PEER_TIMEOUT"
  | "ERR_PROTOCOL"
  | "ERR_REMOTE"
  | "ERR_RESOURCE_EXHAUSTED"
  | "ERR_SPAWN_FAILED"
  | "ERR_TLS"
  | "ERR_TRANSPORT_REQUIRED"
  | "ERR_UNAUTHORIZED"
  | "ERR_UNDECODABLE"
  | "ERR_UNKNOWN_OPERATION"
  | "ERR_UNKNOWN_PROTOCOL"
  | "ERR_UNSENDABLE";

const BRAND = Symbol.for("commyard.CommError");

/** The one error class. Its message says what failed, why, and what to do. */
export class CommError extends Error {
  readonly code: CommErrorCode;
  /** On every rejection of a call. If false, the handler was not started and never will be. */
  declare mayHaveRun?: boolean;

  constructor(code: CommErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    // Code that handles cancellation in general looks for this name.
    this.name = code === "ERR_ABORTED" ? "AbortError" : "CommError";
  }

  /** Holds for errors made by any installed copy of core. */
  static override [Symbol.hasInstance](value: unknown): value is CommError {
    return typeof value === "object" && value !== null && BRAND in value;
  }
}
Object.defineProperty(CommError.prototype, BRAND, { value: true });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error or a CommError. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Quotes outside text for a message, so that it cannot forge a line or a terminal escape. */
export function quote(text: string): string {
  const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return JSON.stringify(shown).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function abortedError(operation: string, signal: AbortSignal): CommError {
  return new CommError("ERR_ABORTED", `${operation} was cancelled: ${messageOf(signal.reason)}`, {
    cause: signal.reason,
  });
}
