import type { Key, KeyMap } from "./keys.ts";

/** A scheduler's answer to `identity`, under Dask's own names. */
export interface SchedulerIdentity {
  readonly type: string;
  readonly id: string;
  readonly address: string;
  /** By address. */
  readonly workers: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  readonly [field: string]: unknown;
}

/** An item of a Variable or Queue. */
export type Stored =
  | { readonly type: "Future"; readonly value: Key; readonly token?: string }
  | { readonly type: "msgpack"; readonly value: unknown };

export interface Dataset {
  readonly data: unknown;
}

export type Storable = { key: Key } | { data: unknown };

/** The calls that the client makes. */
export interface SchedulerOperations {
  ping(): unknown;
  identity(): SchedulerIdentity;
  versions(): { packages?: { distributed?: string } } | null;
  ncores_running(args: { workers: readonly string[] | null }): Record<string, number>;
  get_metadata(args: { keys: readonly string[]; default: null }): unknown;
  set_metadata(args: { keys: readonly string[]; value: unknown }): null;
  get_task_status(args: { keys: readonly Key[] }): KeyMap<string | null>;
  scatter(args: {
    data: Map<Key, unknown>;
    workers: readonly string[] | null;
    broadcast: boolean;
    client: string;
  }): Key[];
  gather(args: {
    keys: readonly Key[];
    serializers: readonly string[];
  }): { status: "OK"; data: KeyMap<unknown> } | { status: "error"; keys: Key[] | KeyMap<unknown> };
  who_has(args: { keys: readonly Key[] }): KeyMap<string[]>;
  nbytes(args: { keys: readonly Key[]; summary: false }): KeyMap<number>;
  /** Calls workers, and gives the reply of each that answered. */
  broadcast(args: {
    msg: { op: "run"; function: Uint8Array; args: Uint8Array };
    workers: readonly string[];
    serializers: readonly string[];
    on_error: "ignore";
  }): Record<string, unknown>;
  publish_list(): Key[];
  publish_get(args: { name: Key } | { names: readonly Key[] }): Dataset | null | (Dataset | null)[];
  variable_set(args: { name: string } & Storable): null;
  variable_get(args: { name: string; timeout: number | null }): Stored;
  queue_create(args: { name: string; maxsize: number }): null;
  queue_put(args: { name: string } & Storable): null;
  queue_get(args: { name: string; timeout: number }): Stored;
  queue_qsize(args: { name: string }): number;
}
