import { codeOf, CommError, messageOf } from "@commyard/core/backend";
import { deferred } from "@commyard/core/internal";
import type { Case } from "./case.ts";
import { Scene } from "./scene.ts";
import type { Subject } from "./subject.ts";
import { Breach } from "./tap.ts";

/** Runs one case under a deadline. A failure names the promise that was broken. */
export async function runCase(one: Case, subject: Subject, timeoutMs: number): Promise<void> {
  const { promise: failed, reject: fail } = deferred<never>();
  const scene = new Scene(subject, fail);
  const deadline = setTimeout(
    () => fail(new Error(`After ${timeoutMs} ms the kit was still waiting for ${scene.awaited}.`)),
    timeoutMs,
  );
  const play = async (): Promise<void> => {
    await one.run(scene);
    await scene.finish();
  };
  try {
    await Promise.race([failed, play()]);
  } catch (cause) {
    if (codeOf(cause) === "ERR_BAD_CONFIG") {
      const message = `${subject.name} cannot be checked with these settings. ${messageOf(cause)}`;
      throw new CommError("ERR_BAD_CONFIG", message, { cause });
    }
    const { member, promise } = cause instanceof Breach ? cause : one;
    const code = codeOf(cause)?.replace("ERR_ASSERTION", "");
    const seen = messageOf(cause) + (code ? ` [${code}]` : "");
    const message = `${subject.name} breaks a promise of ${member}: ${promise}.\n${seen}`;
    throw new Error(message, { cause });
  } finally {
    clearTimeout(deadline);
    scene.abandon();
  }
}
