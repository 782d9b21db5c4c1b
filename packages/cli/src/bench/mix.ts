// The messages of the round-trip workloads: a mix of what programs send to each other.

/** The far end sends back both kinds, and releases the buffers of the second. */
export interface Request extends Record<string, unknown> {
  op: "echo" | "echo-large";
  id: number;
}

/** With this, a small message is 64 bytes of msgpack. */
export const TEXT = "the quick brown fox jumps over a lazy dog";

type Random = () => number;

interface MessageKind {
  readonly label: string;
  make(random: Random): Request;
}

const QUERIES = [
  "Où est la gare la plus proche ?",
  "東京の明日の天気",
  "Größe der Übersicht ändern",
  "расписание поездов на завтра",
  "ship it 🚀 before Friday",
];
const GIVEN_NAMES = [
  "Ada",
  "Björn",
  "Chen",
  "Dmitri",
  "Emma",
  "Farah",
  "Gus",
  "Inès",
  "Kofi",
  "Li",
];
const FAMILY_NAMES = [
  "Adams",
  "Baker",
  "Costa",
  "Diaz",
  "Evans",
  "Ito",
  "Novak",
  "Okafor",
  "Singh",
];
const CITIES = ["Austin", "Berlin", "Kraków", "Lagos", "Lima", "Osaka", "Oslo", "Pune", "Toronto"];
const TAGS = ["admin", "beta", "billing", "churn-risk", "mobile", "newsletter", "trial", "vip"];
const WORDS = "asked about the late invoice and wants a call back after delivery next week".split(
  " ",
);

export const MIX = {
  small: { label: "Small object", make: () => ({ op: "echo", id: 0, text: TEXT }) },
  arrays: {
    label: "Small arrays",
    make: (random) => ({
      op: "echo",
      id: 0,
      query: pick(random, QUERIES),
      temperature: random(),
      tokens: Int32Array.from({ length: 8 + below(random, 24) }, () => below(random, 50_000)),
      weights: floats(random, 16),
      box: Uint16Array.from({ length: 4 }, () => below(random, 4096)),
    }),
  },
  embedding: {
    label: "Embedding",
    make: (random) => ({
      op: "echo",
      id: 0,
      model: "text-encoder-large",
      document: `doc-${below(random, 1e9).toString(36)}`,
      vector: floats(random, 1536),
    }),
  },
  "page-50": page(50),
  "page-500": page(500),
  tensor: {
    label: "100 KiB tensor",
    make: (random) => ({
      op: "echo-large",
      id: 0,
      shape: [160, 160],
      capturedAt: timestamp(random),
      data: floats(random, 160 * 160),
    }),
  },
} as const satisfies Record<string, MessageKind>;

export type MixName = keyof typeof MIX;

/** Trips take these many messages of a kind in turn, so that no cache of values can hide the work. */
const VARIANTS = 16;
const made = new Map<MixName, Request[]>();

/** Every process gets the same messages. */
export function messagesOf(name: MixName): Request[] {
  if (!made.has(name)) {
    let state = 20_260_101;
    const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
    const kind: MessageKind = MIX[name];
    made.set(
      name,
      Array.from({ length: VARIANTS }, () => kind.make(random)),
    );
  }
  return made.get(name)!;
}

function page(length: number): MessageKind {
  return {
    label: `${length} records`,
    make: (random) => ({
      op: "echo",
      id: 0,
      total: length + below(random, 100_000),
      rows: Array.from({ length }, () => customer(random)),
    }),
  };
}

function customer(random: Random): Record<string, unknown> {
  const some = (list: readonly string[], count: number) =>
    Array.from({ length: count }, () => pick(random, list));
  const family = pick(random, FAMILY_NAMES);
  return {
    id: below(random, 10_000_000),
    name: `${pick(random, GIVEN_NAMES)} ${family}`,
    email: `${family.toLowerCase()}${below(random, 10_000)}@example.com`,
    active: random() < 0.8,
    balance: below(random, 1_000_000) / 100,
    createdAt: timestamp(random),
    tags: some(TAGS, below(random, 4)),
    address: { city: pick(random, CITIES), postcode: String(10_000 + below(random, 90_000)) },
    note: random() < 0.25 ? some(WORDS, 3 + below(random, 10)).join(" ") : null,
  };
}

function below(random: Random, limit: number): number {
  return Math.floor(random() * limit);
}

function pick(random: Random, list: readonly string[]): string {
  return list[below(random, list.length)]!;
}

function floats(random: Random, length: number): Float32Array {
  return Float32Array.from({ length }, () => 2 * random() - 1);
}

function timestamp(random: Random): number {
  return 1_700_000_000_000 + below(random, 5e10);
}
