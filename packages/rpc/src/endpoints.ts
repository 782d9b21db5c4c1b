import {
  type Comm,
  type CommHandler,
  connect,
  type ConnectOptions,
  listen,
  type Listener,
  type ListenOptions,
  type Registry,
} from "@commyard/core";

export interface DialOptions extends ConnectOptions {
  /** Connects through this registry and not the default one. */
  readonly registry?: Registry | undefined;
}

export interface BindOptions extends ListenOptions {
  /** Listens through this registry and not the default one. */
  readonly registry?: Registry | undefined;
}

export function dial(address: string, { registry, ...options }: DialOptions): Promise<Comm> {
  return (registry ?? { connect }).connect(address, options);
}

export function bind(
  address: string,
  accept: CommHandler,
  { registry, ...options }: BindOptions,
): Promise<Listener> {
  return (registry ?? { listen }).listen(address, accept, options);
}
