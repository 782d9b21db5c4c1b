import type { ConfigOptions } from "@commyard/core";

/** The `test` (or `it`) of vitest or of `node:test`. */
export type TestFunction = (
  name: string,
  options: { timeout: number; skip: boolean },
  run: () => Promise<void>,
) => unknown;

export interface ConformanceOptions {
  readonly test: TestFunction;
  /** The scheme to test, such as `tcp`. */
  readonly protocol: string;
  /** The backend's package folder. By default, whichever backend serves the protocol here. */
  readonly package?: string | undefined;
  /** Settings for both ends, such as certificates. */
  readonly config?: ConfigOptions | undefined;
  /**
   * Where to listen; each `{id}` becomes a new name. The default is `127.0.0.1:0` with `host-port`
   * addressing, and otherwise the empty location.
   */
  readonly location?: string | undefined;
  /** Locations that the backend must refuse with `ERR_BAD_ADDRESS`. */
  readonly malformedLocations?: readonly string[] | undefined;
  /** False for a transport that cannot reach another process, which skips those cases. */
  readonly crossProcess?: boolean | undefined;
  /** Runs only these cases, by id. */
  readonly only?: readonly string[] | undefined;
  /** Cases to report as skipped: the reason for each, by id. */
  readonly skip?: Readonly<Record<string, string>> | undefined;
  /** How long one case may take. 30 seconds unless given. */
  readonly timeoutMs?: number | undefined;
}
