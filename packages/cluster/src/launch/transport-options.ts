import type { Config, ConfigOptions } from "@commyard/core";
import { BackendRegistry } from "@commyard/core/internal";
import { withoutUndefined } from "../rules.ts";
import { findDevices } from "./gpus.ts";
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

/** The option that sets each key. The switch that is on implies any other key. */
const OPTION_FOR_KEY: Record<string, keyof TransportOptions> = {
  protocol: "protocol",
  interface: "interface",
  tcp: "enableTcpOverUcx",
  infiniband: "enableInfiniband",
  nvlink: "enableNvlink",
  rdmacm: "enableRdmacm",
  poolSize: "rmmPoolSize",
  maximumPoolSize: "rmmMaximumPoolSize",
};

/** `env` with these options laid over its settings. Throws if the outcome is in conflict. */
export async function transportVariables(
  options: TransportOptions,
  env: NodeJS.ProcessEnv,
  nameOf = (option: keyof TransportOptions) => `the option ${option}`,
): Promise<NodeJS.ProcessEnv> {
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
    ucx: { ...ucx, ...(await gpuSettings(options, settings.config, env)) },
    cuda,
  });
  const switchOn = TRANSPORT_OPTIONS.find((option) => options[option] === true);
  const sourceOf = (path: readonly string[]): string => {
    const own = OPTION_FOR_KEY[path.at(-1)!];
    return nameOf(own !== undefined && options[own] !== undefined ? own : (switchOn ?? "protocol"));
  };
  settings.with(config, sourceOf);
  return { ...env, ...settingsVariables(config, sourceOf) };
}

/**
 * A transport switch gives UCX a closed list of transports. Where there are GPUs that list needs
 * cuda_copy, which also makes the CUDA context, or all GPU data is staged through host memory.
 */
async function gpuSettings(
  { enableTcpOverUcx, enableInfiniband, enableNvlink }: TransportOptions,
  { ucx }: Config,
  env: NodeJS.ProcessEnv,
): Promise<ConfigOptions["ucx"]> {
  const isListClosed = [enableTcpOverUcx, enableInfiniband, enableNvlink].includes(true);
  if (!isListClosed || ucx.cudaCopy === false) return {};
  const devices = await findDevices(env.CUDA_VISIBLE_DEVICES);
  if (devices.length === 0) return {};
  // By default UCX registers an allocation whole only up to a tenth of the GPU, to spare BAR1.
  const ratio = "cuda-copy-max-reg-ratio";
  const environment = (ucx.environment ?? {}) as Record<string, string>;
  const registersWhole =
    devices.every(({ hasLargeBar }) => hasLargeBar) &&
    env.UCX_CUDA_COPY_MAX_REG_RATIO === undefined &&
    environment[ratio] === undefined;
  return {
    cudaCopy: true,
    ...(registersWhole && { environment: { ...environment, [ratio]: "1.0" } }),
  };
}
