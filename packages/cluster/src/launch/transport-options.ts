import type { ConfigOptions } from "@commyard/core";
import { BackendRegistry } from "@commyard/core/internal";
import { withoutUndefined } from "../options.ts";
import { settingsVariables } from "./local-run.ts";

/** Settings under the names that dask-cuda gives them. */
export interface TransportOptions {
  /** Turning on a UCX transport makes the default `ucx`. */
  readonly protocol?: string | readonly string[] | undefined;
  readonly interface?: string | readonly string[] | undefined;
  readonly enableTcpOverUcx?: boolean | undefined;
  readonly enableInfiniband?: boolean | undefined;
  readonly enableNvlink?: boolean | undefined;
  readonly enableRdmacm?: boolean | undefined;
  /** The `cuda.pool-size` of each worker: a size, or a share of its device. */
  readonly rmmPoolSize?: number | string | undefined;
  readonly rmmMaximumPoolSize?: number | string | undefined;
}

export const TRANSPORT_OPTIONS = [
  "protocol",
  "interface",
  "enableTcpOverUcx",
  "enableInfiniband",
  "enableNvlink",
  "enableRdmacm",
  "rmmPoolSize",
  "rmmMaximumPoolSize",
] as const satisfies readonly (keyof TransportOptions)[];

/** `env` with these options laid over its settings. Throws if the outcome is in conflict. */
export function transportVariables(
  options: TransportOptions,
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const ucx = withoutUndefined({
    tcp: options.enableTcpOverUcx,
    infiniband: options.enableInfiniband,
    nvlink: options.enableNvlink,
    rdmacm: options.enableRdmacm,
  });
  const cuda = withoutUndefined({
    poolSize: options.rmmPoolSize,
    maximumPoolSize: options.rmmMaximumPoolSize,
  });
  const { settings } = new BackendRegistry({ env });
  const impliesUcx =
    Object.values(ucx).includes(true) &&
    !settings.config.protocol.some((name) => name.startsWith("ucx"));
  const protocol = options.protocol ?? (impliesUcx ? "ucx" : undefined);
  const config: ConfigOptions = withoutUndefined({
    protocol,
    interface: options.interface,
    ucx,
    cuda,
  });
  settings.with(config);
  return { ...env, ...settingsVariables(config) };
}
