// The promises that the history of a session is held to. Each yields the ids of the calls that
// break it, or a text.
import { MIB } from "../harness/traffic.mjs";
import { AMPLE_MS, sum, WINDOW_BYTES } from "./plan.mjs";

const CREDIT = { items: 1024, bytes: 4 * MIB };
/** What a server may hold besides its window: a comm's queue, and garbage. */
const SERVER_SLACK_BYTES = 64 * MIB;

/** The code that each flaw ends a call with, and after ERR_REMOTE that of its cause. */
const CODES = {
  argument: { undecodable: "ERR_REMOTE ERR_UNDECODABLE", unsendable: "ERR_UNSENDABLE" },
  input: {
    undecodable: "ERR_REMOTE ERR_UNDECODABLE",
    unsendable: "ERR_UNSENDABLE",
    throws: "E_PLANNED",
  },
  answer: {
    undecodable: "ERR_UNDECODABLE",
    unsendable: "ERR_REMOTE ERR_UNSENDABLE",
    throws: "ERR_REMOTE E_PLANNED",
  },
};

/** A notification's caller hears only of what cannot be sent. */
function codeOfFlaw({ kind, flaw = {} }) {
  const [code] = Object.entries(flaw).map(([place, name]) => CODES[place][name]);
  return kind === "notify" && code !== "ERR_UNSENDABLE" ? undefined : code;
}

const possibleCodes = (call) => [
  codeOfFlaw(call),
  call.timeoutMs < AMPLE_MS && "ERR_CALL_TIMEOUT",
  call.cancelAfterMs !== undefined && "ERR_ABORTED",
  call.mayBeRefused && "ERR_RESOURCE_EXHAUSTED",
  call.mayBeLost && "ERR_COMM_CLOSED",
];

/** The program's own errors, and Python's CancelledError, say nothing about the call. */
const isOurs = (error) => error !== undefined && error.code !== "E_PLANNED" && !error.isForeign;

/** Each call with its events, and its `error` if it has one. */
function recordsOf({ calls, history }) {
  return [...calls.values()].map((call) => {
    const [made, started, ended, settled] = ["made", "started", "ended", "settled"].map((name) =>
      history.find(name, call.id),
    );
    const succeeded = settled !== undefined && settled.error === undefined;
    return { ...call, made, started, ended, settled, succeeded, error: settled?.error };
  });
}

const callsWhere = (isBroken) => (calls) => calls.filter(isBroken).map(({ id }) => id);
const recorded = (name) => (_calls, session) => session.history.all(name).map(({ id }) => id);

/** The calls that started before the one that was made before them, in the same process. */
function* overtaking(calls, boundary = "started") {
  const started = calls.filter((call) => call.started !== undefined);
  for (const [index, call] of started.entries()) {
    const earlier = started[index - 1];
    if (earlier?.started.pid !== call.started.pid) continue;
    if (!(earlier[boundary]?.at < call.started.at)) yield call.id;
  }
}

function* lateStarts(calls, { history }) {
  for (const { at, role } of history.all("resumed")) {
    if (role !== "server") continue;
    const paused = history.all("paused").findLast((it) => it.at < at);
    const late = calls.filter(
      ({ error, settled, started }) =>
        error?.code === "ERR_CALL_TIMEOUT" && settled.at < at && started?.at > at,
    );
    // The server may have been stopped between its look at the clock and one handler's first line.
    const excused = late.find(({ made }) => made.at < paused.at);
    yield* late.filter((call) => call !== excused).map(({ id }) => id);
  }
}

function ranTooFarAhead({ items, ended, settled }) {
  if (items === undefined || ended === undefined || settled === undefined) return false;
  const ahead = items.slice(settled.taken, ended.yielded);
  return (
    ahead.length > CREDIT.items || (ahead.length > 2 && sum(ahead.slice(0, -1)) > CREDIT.bytes)
  );
}

function* brokenCloses(calls, { history, drainMs, settings }) {
  const [closed] = history.all("closed");
  if (closed === undefined || closed.error !== undefined) return;
  const mustHaveRun = drainMs > 0 || settings.server.child;
  for (const { id, kind, succeeded, flaw, ended, isUnread } of calls) {
    if (kind !== "notify" || !succeeded || flaw?.argument) continue;
    if (mustHaveRun ? !(ended?.at < closed.at) : isUnread && ended === undefined) yield id;
  }
}

function* needlessRejections(_calls, { history, drainMs, settings }) {
  const [[peer], [server]] = [history.all("closed"), history.all("server closed")];
  const serverHadTime = server === undefined || settings.drainMs === AMPLE_MS;
  if (server?.error && serverHadTime) yield server.error.message;
  const peerHadTime = drainMs === 0 || drainMs === AMPLE_MS;
  const nothingWasLost = serverHadTime && history.all("killed").length === 0;
  if (peer?.error && peerHadTime && nothingWasLost) yield peer.error.message;
}

function* brokenServerCloses(calls, { history, settings }) {
  const [closed] = history.all("server closed");
  for (const { id, kind, started, error } of calls) {
    if (closed === undefined || kind === "notify" || started?.pid !== closed.pid) continue;
    if (started.at > closed.at) yield id;
    else if (settings.drainMs === AMPLE_MS && error?.code === "ERR_COMM_CLOSED") yield id;
  }
}

function* unboundedFloods(_calls, { floods, history, settings }) {
  const mib = (bytes) => Math.round(bytes / MIB);
  for (const { gate, calls } of floods) {
    const [{ size, kind }] = calls;
    const { grewBy, at } = history.find("flooded", gate.id);
    const bytesWhere = (counts) => size * calls.filter(({ id }) => counts(id)).length;
    const wasWritten = (settled) => settled?.at < at && settled.error === undefined;
    const written = bytesWhere((id) => wasWritten(history.find("settled", id)));
    if (written > WINDOW_BYTES + size)
      yield `the caller wrote ${mib(written)} MiB of notifications`;
    if (grewBy > WINDOW_BYTES + size + SERVER_SLACK_BYTES)
      yield `the server grew by ${mib(grewBy)} MiB (${kind}, ${size} bytes each)`;
    const taken = bytesWhere((id) => history.find("started", id));
    if (taken > WINDOW_BYTES + settings.maxUnsentBytes + 2 * size)
      yield `the caller took ${mib(taken)} MiB (${kind}, ${size} bytes each)`;
  }
}

const CHECKS = {
  "each value arrives as it was given": recorded("wrong"),
  "a value that has arrived stays as it is": recorded("changed"),
  "allocate gives zeros": recorded("dirty"),
  "a call starts at most once": (_calls, { history }) =>
    history.all("started").flatMap((it) => (it === history.find("started", it.id) ? [] : [it.id])),
  "a call fails only for a reason of its own": callsWhere(
    (call) => call.error !== undefined && !possibleCodes(call).includes(call.error.code ?? null),
  ),
  "a call that must fail does": callsWhere(
    (call) => call.succeeded && (codeOfFlaw(call) !== undefined || call.isNeverSent),
  ),
  "a stream gives all its items": callsWhere(
    (call) =>
      call.items !== undefined &&
      (call.succeeded || (call.flaw?.answer && call.error?.code === codeOfFlaw(call))) &&
      call.settled.taken !== Math.min(call.items.length, call.leavesAfter ?? Infinity),
  ),
  "a generator waits for its reader": callsWhere(ranTooFarAhead),
  "calls start in order": (calls) => {
    const firstNotification = calls.find(({ kind }) => kind === "notify");
    return overtaking(calls.filter((it) => it.kind !== "notify" || it === firstNotification));
  },
  "notifications run in order, one at a time": (calls) =>
    overtaking(
      calls.filter(({ kind }) => kind === "notify"),
      "ended",
    ),
  "every rejection has mayHaveRun": callsWhere(
    ({ error }) => isOurs(error) && typeof error.mayHaveRun !== "boolean",
  ),
  "a call with mayHaveRun false never runs": callsWhere(
    ({ error, started }) => error?.mayHaveRun === false && started !== undefined,
  ),
  "mayHaveRun is false where that is known": callsWhere(
    ({ error, flaw, cancelAfterMs, isNeverSent }) =>
      error?.mayHaveRun === true &&
      (isNeverSent ||
        cancelAfterMs === "before" ||
        error.code === "ERR_RESOURCE_EXHAUSTED" ||
        error.code === CODES.argument[flaw?.argument]),
  ),
  "a call that expired in a pause does not start": lateStarts,
  "a call that was cancelled in a pause does not start": callsWhere(
    ({ mustNotStart, started }) => mustNotStart && started !== undefined,
  ),
  "a close that resolves has kept its promise": brokenCloses,
  "a close rejects only for a reason": needlessRejections,
  "a server's close drains, and then starts nothing": brokenServerCloses,
  "overload is bounded": unboundedFloods,
};

/** The promises that the session broke, each with a count and the first case. */
export function brokenPromises(session) {
  const calls = recordsOf(session);
  return Object.entries(CHECKS).flatMap(([promise, check]) => {
    const cases = [...check(calls, session)];
    if (cases.length === 0) return [];
    const first = typeof cases[0] === "string" ? ` ${cases[0]}` : session.describe(cases[0]);
    return [`Broken: ${promise}. ${cases.length} cases, the first:${first}`];
  });
}
