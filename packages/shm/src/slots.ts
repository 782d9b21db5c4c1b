/** Numbers its items, and reuses the numbers. A Map would rehash as items come and go. */
export class Slots<Item> {
  readonly #items: (Item | undefined)[] = [undefined];
  readonly #vacant: number[] = [];

  /** The number that the next `add` gives. It is never 0. */
  get nextId(): number {
    return this.#vacant.at(-1) ?? this.#items.length;
  }

  add(item: Item): void {
    this.#items[this.#vacant.pop() ?? this.#items.length] = item;
  }

  get(id: number): Item | undefined {
    return this.#items[id];
  }

  remove(id: number): void {
    this.#items[id] = undefined;
    this.#vacant.push(id);
  }

  values(): Item[] {
    return this.#items.filter((item) => item !== undefined);
  }
}
