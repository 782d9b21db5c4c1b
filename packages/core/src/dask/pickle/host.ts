/** The limits that one reading runs under. The `take` methods throw once theirs is passed. */
export interface Budget {
  takeHeap(bytes: number): void;
  undecodable(why: string): Error;
  tooLarge(what: string): Error;
}

export interface Host extends Budget {
  readonly maxDepth: number;
  /** Memory outside the heap, counted against the size of a message. */
  allocate(byteLength: number): Buffer;
  /** A copy of the array that a sub-header of Dask's NumPy serializer describes. */
  array(subHeader: Record<string, unknown>, bytes: Uint8Array): unknown;
  /** The value of an Arrow IPC stream that holds the pyarrow class of that name. */
  arrow(typeName: string, stream: Uint8Array): unknown;
}

/** What the reader of one type is given. */
export interface Reading extends Host {
  /** Only what is also read without a pickle is wanted: msgpack's types, and arrays of numbers. */
  readonly plain: boolean;
  /** The JavaScript value of a part of the pickle. */
  value(part: unknown): unknown;
}
