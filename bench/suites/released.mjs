// Large messages, where the program gives each received buffer back.
import { bulk, MIB, roundTrip, within } from "../harness.mjs";
import { contenders, withServer } from "../subjects/index.mjs";

export const subjects = withServer(contenders(true));

export const workloads = [roundTrip("tensor"), bulk(MIB), bulk(64 * MIB), bulk(256 * MIB)].map(
  (workload) => within("released", workload),
);
