/** A queue whose `shift` stays cheap however long it grows. */
export class Fifo<Item> {
  #items: (Item | undefined)[] = [];
  #head = 0;
  #tail = 0;

  get length(): number {
    return this.#tail - this.#head;
  }

  peek(): Item | undefined {
    return this.#head < this.#tail ? this.#items[this.#head] : undefined;
  }

  push(item: Item): void {
    this.#items[this.#tail++] = item;
  }

  shift(): Item | undefined {
    if (this.#head === this.#tail) return undefined;
    const item = this.#items[this.#head];
    this.#items[this.#head++] = undefined;
    if (this.#head === this.#tail) {
      if (this.#tail > 1024) this.#items = [];
      this.#head = this.#tail = 0;
    } else if (this.#head > 1024 && this.#head > this.length) {
      this.#items = this.#items.slice(this.#head, this.#tail);
      this.#tail -= this.#head;
      this.#head = 0;
    }
    return item;
  }

  /** Iterates over a copy, so the queue may change meanwhile. */
  [Symbol.iterator](): Iterator<Item> {
    return (this.#items.slice(this.#head, this.#tail) as Item[]).values();
  }

  /** Returns whether the item was there. It is cheap near either end. */
  remove(item: Item): boolean {
    if (this.peek() === item) return this.shift() === item;
    const index = this.#items.indexOf(item, this.#head);
    if (index < 0) return false;
    if (index - this.#head < this.#tail - index) {
      for (let at = index; at > this.#head; at--) this.#items[at] = this.#items[at - 1];
      this.shift();
    } else {
      this.#items.splice(index, 1);
      this.#tail -= 1;
    }
    return true;
  }
}
