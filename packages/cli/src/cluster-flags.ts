import { resolve } from "node:path";
import type { LaunchDefaults, TransportOptions } from "@commyard/cluster/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import {
  addSettingsFlags,
  childEnvironment,
  parseTimeout,
  positiveInteger,
  type SettingsFlags,
} from "./flags.ts";
import { importCluster } from "./optional.ts";

/** What `rendezvous`, `worker` and `launch` share. */
export interface MeetingFlags extends SettingsFlags {
  readonly schedulerFile?: string;
  readonly runId?: string;
  readonly host?: string;
  readonly [transportFlag: `${"enable" | "disable"}${string}`]: boolean | undefined;
}

export interface WorkerFlags extends MeetingFlags {
  readonly schedulerAddress?: string;
  readonly name?: string;
  readonly timeout?: string;
  readonly workerClass?: string;
  readonly workerOptions?: Record<string, unknown>;
  readonly nthreads: number;
  readonly rmmPoolSize?: string;
  readonly rmmMaximumPoolSize?: string;
}

/** dask-cuda's switches: each flag's name, the same in camel case, and what it selects. */
const TRANSPORTS = [
  ["tcp-over-ucx", "TcpOverUcx", "UCX's TCP transport"],
  ["infiniband", "Infiniband", "InfiniBand"],
  ["nvlink", "Nvlink", "CUDA IPC, over NVLink or PCIe"],
  ["rdmacm", "Rdmacm", "RDMA CM to set up connections"],
] as const;

export function addMeetingFlags(command: Command): Command {
  command
    .option(
      "--scheduler-file <file>",
      "file that holds the address of the rendezvous or Dask scheduler",
    )
    .option(
      "--run-id <id>",
      "names this run, so that another run's scheduler file is not taken for its own",
    )
    .option("--host <host>", "where to listen, in place of --interface");
  addSettingsFlags(command, ["protocol", "interface"]);
  for (const [flag, name, what] of TRANSPORTS) {
    command
      .option(`--enable-${flag}`, `use ${what}; --disable-${flag} is the opposite`)
      .addOption(new Option(`--disable-${flag}`).hideHelp().conflicts(`enable${name}`));
  }
  return command;
}

export function addWorkerFlags(command: Command): Command {
  command
    .option("--worker-class <module#export>", "class to run in each worker")
    .option("--worker-options <json>", "JSON object for the worker", jsonObject)
    .option("--nthreads <n>", "number of threads to tell the worker to use", positiveInteger, 1)
    .option("--name <name>", "keeps apart clusters that share one rendezvous or scheduler")
    .option("--timeout <duration>", "for the whole start-up (default: 2m)");
  return addMeetingFlags(command)
    .option(
      "--rmm-pool-size <size>",
      "GPU memory that each worker reserves: 4GB, or a share such as 0.5",
    )
    .option("--rmm-maximum-pool-size <size>", "the most that the pool may grow to");
}

function jsonObject(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new InvalidArgumentError(
      `It is not JSON (${(error as Error).message}). Quote it for the shell: '{"batch": 32}'.`,
    );
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError(`It must be a JSON object, such as '{"batch": 32}'.`);
}

/** This process's variables, plus those that carry the flags' settings to it and to its workers. */
export async function clusterEnvironment(
  flags: MeetingFlags & Partial<WorkerFlags>,
): Promise<NodeJS.ProcessEnv> {
  const { transportVariables } = await importCluster();
  const { schedulerAddress, schedulerFile, rmmPoolSize, rmmMaximumPoolSize } = flags;
  const meeting = {
    ...(schedulerAddress !== undefined && { schedulerAddress }),
    ...(schedulerFile !== undefined && { schedulerFile: resolve(schedulerFile) }),
  };
  const switches = TRANSPORTS.map(([, name]) => [
    `enable${name}`,
    flags[`disable${name}`] === true ? false : flags[`enable${name}`],
  ]);
  const options: TransportOptions = {
    ...(Object.fromEntries(switches) as TransportOptions),
    protocol: flags.protocol,
    rmmPoolSize,
    rmmMaximumPoolSize,
  };
  return transportVariables(options, await childEnvironment(flags, meeting), (option) => {
    const flag = `--${option.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    return options[option] === false ? flag.replace("enable", "disable") : flag;
  });
}

export async function launchDefaults(flags: WorkerFlags): Promise<LaunchDefaults> {
  const { runId, name, host, nthreads, workerClass, workerOptions, timeout } = flags;
  const timeoutMs = timeout === undefined ? undefined : await parseTimeout(timeout);
  return { runId, name, host, nthreads, workerClass, workerOptions, timeoutMs };
}

/** A parser for a rank or a port. */
export function wholeNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}
