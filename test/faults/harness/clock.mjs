import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

const TICK_MS = 20;

/** Milliseconds on a clock that all processes share. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/**
 * Rejects unless `work` settles within `milliseconds` of this process's own timer ticks. Time in
 * which a loaded machine did not run the process is not counted, so it is not taken for a hang.
 */
export async function within(milliseconds, what, work) {
  let timer;
  let ticks = 0;
  const expired = new Promise((_resolve, reject) => {
    timer = setInterval(() => {
      if (++ticks * TICK_MS > milliseconds) reject(new Error(`${what}: over ${milliseconds} ms`));
    }, TICK_MS);
  });
  try {
    return await Promise.race([work, expired]);
  } finally {
    clearInterval(timer);
  }
}

/** For what has no promised bound, but must not hang. */
export const eventually = (what, work) => within(60_000, what, work);

/** Repeats `check` until it stops throwing. */
export async function settles(check, attempts = 50) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await check();
    } catch (error) {
      if (attempt === attempts) throw error;
      await sleep(100);
    }
  }
}

/** The error that `work` rejects with. */
export function rejectionOf(work) {
  return work.then(
    () => Promise.reject(new Error("an operation that had to fail succeeded")),
    (error) => error,
  );
}
