// Buffers from `comm.allocate`, written with `transfer` there and back.
import { handOverWorkload, measure } from "../harness.mjs";

const MIB = 2 ** 20;
/** The others would take seconds for each trip of the largest size, and show nothing new. */
const COMPARED = /^(shm|ucx|plain copy)/;

export const workloads = [
  ...[1, 8, 32, 64, 1024].map((size) => handOverWorkload(size * MIB, "ends")),
  ...[1, 8, 64].map((size) => handOverWorkload(size * MIB, "all")),
];

export async function run({ subjects, picked, schedule }) {
  const compared = subjects.filter(({ name }) => COMPARED.test(name));
  const { results, unavailable } = await measure(compared, picked, schedule);
  const tables = ["hand-over", "hand-over-all"].map((id) => ({
    id,
    metrics: picked.filter(({ group }) => group === id).flatMap(({ metrics }) => metrics),
    results,
  }));
  return { tables, unavailable };
}
