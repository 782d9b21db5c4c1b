import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";

/** The releases of `distributed` whose internals take tasks from this client. */
const OLDEST = "2025.2";
const NEWEST = "2026.8";
const FIRST_UNTESTED = "2026.9";

/** A version that is no date, such as a build from source, counts as new. */
function isBefore(version: string, release: string): boolean {
  return /^\d{4}\./.test(version) && version.localeCompare(release, "en", { numeric: true }) < 0;
}

/** The ways in which releases differ on the wire. A wrong guess would end the client's stream. */
export function dialectOf(version: string) {
  return {
    confirmVariable: isBefore(version, "2024.8.2")
      ? "variable-future-release"
      : "variable-future-received-confirm",
    takesExpressions: !isBefore(version, "2025.4"),
    publishesInBulk: !isBefore(version, "2026.6"),
  };
}

export function checkTakesTasks(version: string, allowNewer: boolean): void {
  const isTooOld = isBefore(version, OLDEST);
  if (!isTooOld && (allowNewer || isBefore(version, FIRST_UNTESTED))) return;
  const fix = isTooOld
    ? "Upgrade Dask, or submit from Python."
    : "Upgrade commyard, or pass allowNewerDask: true to connectClient() to try it.";
  throw new CommError(
    "ERR_CLUSTER",
    `The scheduler runs distributed ${quote(version)}, and tasks from Node need ${OLDEST} to ${NEWEST}. ${fix}`,
  );
}
