// Node calls Python with ordinary arrays and no option, beside a pipe, JSON lines, FastAPI and grpcio.
import { metric, microseconds } from "../harness.mjs";
import { inPython } from "../python/subject.mjs";

const SIZES = { "64 B": 64, "600 kB": 602_112, "6 MB": 6_220_800 };
const ITEMS = 500;

const backToBack = Object.entries(SIZES).map(([label, bytes]) => ({
  name: `py-${label.replace(" ", "")}`,
  job: { trip: "array", args: [bytes] },
  warmUps: 2,
  metrics: [microseconds("p50Us", label, label)],
}));

const paced = Object.entries(SIZES).map(([label, bytes]) => ({
  name: `py-paced-${label.replace(" ", "")}`,
  job: { trip: "array", args: [bytes], pauseMs: 2 },
  steps: 2,
  metrics: [
    microseconds("p50Us", `${label} paced`, `${label}, paced`, "python-paced"),
    microseconds("cpuUs", `${label} CPU`, `${label}, CPU`, "python-paced"),
  ],
}));

const values = [
  {
    name: "py-records",
    job: { trip: "records", args: [200] },
    metrics: [microseconds("p50Us", "records", "200 records")],
  },
  {
    name: "py-items",
    job: { trip: "items", args: [ITEMS] },
    metrics: [metric("items", "Generator", "items/s", ({ perSecond }) => ITEMS * perSecond)],
  },
];

export const workloads = [...backToBack, ...paced, ...values].map((it) => ({
  ...it,
  group: "python",
}));

const peer = (name, server, able = workloads) => ({
  ...inPython(name, server),
  nodePeer: true,
  workloads: able.map((it) => it.name),
});

export const subjects = [
  inPython("def", "plain_functions"),
  inPython("async-def", "coroutines"),
  peer("pipe", "pipe", [...backToBack, ...paced]),
  peer("json-lines", "json_lines", values),
  peer("FastAPI", "fastapi"),
  peer("grpcio", "grpcio"),
];
