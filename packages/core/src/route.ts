import type { CommContext } from "./comm/establish.ts";
import type { Settings } from "./config/settings.ts";
import type { Config } from "./config/types.ts";
import type { Backend } from "./contract.ts";
import { warn } from "./diagnostics.ts";
import { codeOf, CommError, type CommErrorCode } from "./errors.ts";
import type { ProtocolTerms } from "./registry/manifest.ts";
import { shortfall } from "./transports.ts";

/** A protocol whose backend is running and ready to dial or listen. */
export interface Route {
  readonly backend: Backend;
  readonly terms: ProtocolTerms;
  readonly context: CommContext;
}

/** The settings of one `connect` or `listen`. */
export interface CallSettings {
  readonly settings: Settings;
  /** `settings.config`, with the call's deadlines. */
  readonly config: Config;
  /** The keys whose values differ from the registry's. */
  readonly overridden: readonly string[];
}

/** An entry of a user's list of protocols or addresses that could not be used. */
export interface PassedOver {
  readonly choice: string;
  readonly error: CommError;
}

const UNUSABLE: readonly CommErrorCode[] = [
  "ERR_BACKEND_UNAVAILABLE",
  "ERR_ENCRYPTION_REQUIRED",
  "ERR_UNKNOWN_PROTOCOL",
];

/** Whether an error only rules out one protocol. A mistake in the settings rules out the call. */
export function isUnusableProtocol(error: unknown): error is CommError {
  return error instanceof CommError && UNUSABLE.includes(error.code);
}

export function reportPassedOver(passedOver: readonly PassedOver[], used: string): void {
  for (const { choice, error } of passedOver) {
    warn({
      code: "COMMYARD_CHOICE_PASSED_OVER",
      subject: choice,
      message: `Using ${used} in place of ${choice}. ${error.message}`,
    });
  }
}

/** One error for a list in which nothing worked. It has the code of the first choice. */
export function noChoiceLeft(failures: readonly PassedOver[]): CommError {
  const [first, ...rest] = failures as [PassedOver, ...PassedOver[]];
  if (rest.length === 0) return first.error;
  const reasons = failures.map(({ choice, error }) => `\n  ${choice}: ${error.message}`);
  return new CommError(
    first.error.code,
    `None of the ${failures.length} choices can be used.${reasons.join("")}`,
    { cause: new AggregateError(failures.map(({ error }) => error)) },
  );
}

/** Works down a list of protocols, and reports each one that had to be passed over. */
export async function firstUsable<Result>(
  schemes: readonly string[],
  use: (scheme: string) => Promise<Result>,
): Promise<Result> {
  const passedOver: PassedOver[] = [];
  for (const scheme of schemes) {
    try {
      const result = await use(scheme);
      reportPassedOver(passedOver, `${scheme}://`);
      return result;
    } catch (error) {
      if (!isUnusableProtocol(error) && codeOf(error) !== "ERR_BAD_ADDRESS") throw error;
      passedOver.push({ choice: `${scheme}://`, error: error as CommError });
    }
  }
  throw noChoiceLeft(passedOver);
}

/** How a route falls short of `require`, if that can be known before it has a link. */
export function knownShortfall({ backend, terms, context }: Route): string | undefined {
  if (context.config.require.length === 0) return undefined;
  const transports = terms.runsOn ?? backend.describe?.().transports;
  return transports === undefined ? undefined : shortfall([transports].flat(), context);
}
