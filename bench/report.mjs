// Turns a run into Markdown tables and a chart.
import { bandwidthKey, sizeLabel } from "../packages/cli/dist/bench/measure.js";
import { isCommyard } from "./subjects.mjs";

const rounded = (value) =>
  Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 3 });

function cell(figure) {
  if (figure === undefined) return "";
  const spread = Math.round((50 * (figure.max - figure.min)) / figure.median);
  return rounded(figure.median) + (spread > 0 ? ` ±${spread}%` : "");
}

const table = (head, rows) =>
  [head, head.map((_, index) => (index === 0 ? "---" : "---:")), ...rows]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");

export function formatReport({ results, sizes, goals }) {
  const figures = (columns) =>
    table(
      ["", ...Object.values(columns)],
      results
        .map(({ name, figures }) => [
          name,
          ...Object.keys(columns).map((key) => cell(figures[key])),
        ])
        .filter((row) => row.slice(1).some(Boolean)),
    );
  return [
    figures({
      p50Us: "Round trip p50, µs",
      p99Us: "p99, µs",
      roundTripCpuUs: "CPU per trip, µs",
      messagesPerSecond: "One way, messages/s",
      messageCpuUs: "CPU per message, µs",
    }),
    figures(Object.fromEntries(sizes.map((it) => [bandwidthKey(it), `${sizeLabel(it)}, GB/s`]))),
    figures({
      tripsPerSecond16: "16 comms, trips/s",
      tripsPerSecond256: "256 comms, trips/s",
      p50BesideIdleUs: "p50 beside 255 idle, µs",
      idleCpuPercent: "100 idle, % of a core",
      peakGiB: "Receiving 1 GiB, peak GiB",
    }),
    table(
      ["", "Goal", "Measured", ""],
      goals.map(({ what, goal, value, met }) => [
        what,
        goal,
        rounded(value),
        met ? "met" : "missed",
      ]),
    ),
  ].join("\n\n");
}

const CHARTED = ["ucx://", "tcp://", "node:net", "ws", "grpc-js", "zeromq.js, ipc", "Dask, tcp"];
const PANELS = [
  ["p50Us", "Round trip, µs (less is better)"],
  ["messagesPerSecond", "Small messages per second, one way"],
  [bandwidthKey(2 ** 20), "1 MiB messages, GB/s"],
  [bandwidthKey(2 ** 26), "64 MiB messages, GB/s"],
];
const [WIDTH, LABEL, BAR, ROW] = [420, 125, 215, 20];

export function drawChart({ results }) {
  const rows = results.filter(({ name }) => CHARTED.includes(name));
  const height = (rows.length + 2.5) * ROW;
  const panels = PANELS.map(([key, title], index) => {
    const values = rows.map(({ figures }) => figures[key]?.median ?? 0);
    const bars = rows.map(({ name }, row) => {
      const y = (row + 1.8) * ROW;
      const length = Math.max(1, Math.round((BAR * values[row]) / Math.max(...values)));
      const [label, fill] = isCommyard(name) ? [`commyard ${name}`, "#1f6feb"] : [name, "#8c959f"];
      return (
        `<text x="${LABEL - 6}" y="${y + 12}" text-anchor="end">${label}</text>` +
        `<rect x="${LABEL}" y="${y}" width="${length}" height="${ROW - 5}" fill="${fill}"/>` +
        `<text x="${LABEL + length + 5}" y="${y + 12}">${rounded(values[row])}</text>`
      );
    });
    const origin = `${(index % 2) * WIDTH} ${Math.floor(index / 2) * height}`;
    const heading = `<text x="${LABEL}" y="${1.3 * ROW}" font-weight="bold">${title}</text>`;
    return [`<g transform="translate(${origin})">`, heading, ...bars, "</g>"].join("\n");
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${2 * WIDTH}" height="${2 * height}" font-family="sans-serif" font-size="12" fill="#24292f">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...panels,
    "</svg>\n",
  ].join("\n");
}
