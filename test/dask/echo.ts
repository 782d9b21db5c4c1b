import type { Comm } from "@commyard/core";

export async function echo(comm: Comm) {
  for await (const message of comm) await comm.write(message);
}
