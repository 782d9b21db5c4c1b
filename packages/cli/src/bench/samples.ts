/** The median of the rounds, and their range. */
export interface Figure {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

export interface Result {
  readonly name: string;
  readonly transports: readonly string[];
  readonly nodePeer: boolean;
  readonly figures: Readonly<Record<string, Figure>>;
}

export interface Sampled {
  readonly name: string;
  readonly transports?: readonly string[];
  readonly nodePeer?: boolean;
}

/** Collects each subject's figures, round after round. */
export class Samples {
  readonly #subjects = new Map<string, { subject: Sampled; values: Map<string, number[]> }>();

  /** Leaves out a figure that is not a finite number. */
  add(subject: Sampled, figures: Readonly<Record<string, number>>): void {
    const values = this.#subjects.get(subject.name)?.values ?? new Map<string, number[]>();
    this.#subjects.set(subject.name, { subject, values });
    for (const [key, value] of Object.entries(figures)) {
      if (Number.isFinite(value)) values.set(key, [...(values.get(key) ?? []), value]);
    }
  }

  results(): Result[] {
    return [...this.#subjects.values()].map(({ subject, values }) => ({
      name: subject.name,
      transports: subject.transports ?? [],
      nodePeer: subject.nodePeer ?? false,
      figures: Object.fromEntries([...values].map(([key, it]) => [key, summarize(it)])),
    }));
  }
}

function summarize(values: readonly number[]): Figure {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
  return { median, min: sorted[0]!, max: sorted.at(-1)! };
}
