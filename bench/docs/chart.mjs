// The README's chart: each message of the mix, and two sizes of bulk, beside the best Node peer.
import { bestPeer, formatNumber } from "../harness.mjs";

const CHARTED = ["shm://", "ucx://", "tcp://"];
const BULK_LABELS = ["1 MiB", "64 MiB"];
const [COLUMNS, WIDTH, LABEL, BAR, ROW] = [2, 480, 160, 250, 20];

export function drawChart({ mix, bulk }) {
  const panels = [
    ...(mix?.metrics ?? []).map((it) => panelOf(mix, it, "round trip in µs (less is better)")),
    ...(bulk?.metrics ?? [])
      .filter(({ label }) => BULK_LABELS.includes(label))
      .map((it) => panelOf(bulk, it, "GB/s (more is better)")),
  ];
  const height = (Math.max(0, ...panels.map(({ bars }) => bars.length)) + 2.5) * ROW;
  const size = `width="${COLUMNS * WIDTH}" height="${Math.ceil(panels.length / COLUMNS) * height}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#24292f">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...panels.flatMap((panel, index) => [
      `<g transform="translate(${(index % COLUMNS) * WIDTH} ${Math.floor(index / COLUMNS) * height})">`,
      ...drawPanel(panel),
      "</g>",
    ]),
    "</svg>\n",
  ].join("\n");
}

function panelOf({ results }, metric, caption) {
  const own = CHARTED.map((name) => results.find((it) => it.name === name));
  const bars = [...own, bestPeer(results, metric)]
    .filter((result) => result?.figures[metric.key] !== undefined)
    .map(({ name, nodePeer, figures }) => ({
      label: nodePeer ? `best peer: ${name}` : `commyard ${name}`,
      fill: nodePeer ? "#8c959f" : "#1f6feb",
      value: figures[metric.key].median,
    }));
  return { title: `${metric.label}, ${caption}`, bars };
}

function drawPanel({ title, bars }) {
  const longest = Math.max(...bars.map(({ value }) => value));
  return [
    `<text x="${LABEL}" y="${1.3 * ROW}" font-weight="bold">${title}</text>`,
    ...bars.map(({ label, fill, value }, row) => {
      const y = (row + 1.8) * ROW;
      const length = Math.max(1, Math.round((BAR * value) / longest));
      return (
        `<text x="${LABEL - 6}" y="${y + 12}" text-anchor="end">${label}</text>` +
        `<rect x="${LABEL}" y="${y}" width="${length}" height="${ROW - 5}" fill="${fill}"/>` +
        `<text x="${LABEL + length + 5}" y="${y + 12}">${formatNumber(value)}</text>`
      );
    }),
  ];
}
