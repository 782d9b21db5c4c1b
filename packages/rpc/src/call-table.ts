/** A power of two, above the number of calls that a comm commonly has in progress. */
const SLOTS = 256;

/**
 * The calls in progress on a comm, by id. A Map that gains and loses an entry for each call keeps
 * rebuilding itself, so only a call whose slot is taken goes into one.
 */
export class CallTable<Call extends { readonly id: number }> {
  size = 0;
  readonly #slots = Array.from<Call | undefined>({ length: SLOTS });
  readonly #overflow = new Map<number, Call>();

  add(call: Call): void {
    const slot = call.id & (SLOTS - 1);
    if (this.#slots[slot] === undefined) this.#slots[slot] = call;
    else this.#overflow.set(call.id, call);
    this.size++;
  }

  get(id: number): Call | undefined {
    const call = this.#slots[id & (SLOTS - 1)];
    return call?.id === id ? call : this.#overflow.get(id);
  }

  /** Gives false if the call was not there. */
  delete(call: Call): boolean {
    const slot = call.id & (SLOTS - 1);
    if (this.#slots[slot] === call) this.#slots[slot] = undefined;
    else if (!this.#overflow.delete(call.id)) return false;
    this.size--;
    return true;
  }

  /** In the order in which they were made. */
  all(): Call[] {
    const calls = [...this.#slots, ...this.#overflow.values()].filter((call) => call !== undefined);
    return calls.sort((a, b) => a.id - b.id);
  }
}
