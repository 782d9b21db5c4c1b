import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { ancestorsFlag, hasAncestorNamed, terminalUse } from "./ancestors.ts";
import type { Launcher } from "./types.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** What a launcher told this process. All of it comes from the one launcher. */
export interface World {
  readonly launcher: Launcher;
  readonly rank: number;
  /** The variable that holds the rank. */
  readonly rankVariable: string;
  /** PMIx alone does not publish one, nor does Hydra with `-pmi-port`. */
  readonly size: number | undefined;
  /** The rank among the processes on this host. */
  readonly localRank: number | undefined;
  /** How many of the processes run on this host. */
  readonly localSize?: number | undefined;
  /** For a launcher that says this and gives no local size. */
  readonly spansHosts?: boolean;
  /** The same for every process of one launch, and different for the next. */
  readonly runId: string | undefined;
}

export const LOCAL_RANK = "COMMYARD_CLUSTER_RANK";
export const LOCAL_SIZE = "COMMYARD_CLUSTER_SIZE";

/** Slurm's batch, extern and interactive steps have numbers from here up, or print them as negative. */
const FIRST_SPECIAL_STEP = 0xff_ff_ff_f0;

/** Innermost first: mpirun runs inside a Slurm job, and its processes inherit the job's variables. */
export function detectWorld(env: Environment = process.env): World | undefined {
  const world = local(env) ?? openMpi(env) ?? hydra(env) ?? pmi(env) ?? pmix(env) ?? slurm(env);
  if (world?.size !== undefined && world.rank >= world.size) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `${world.rankVariable} is ${world.rank}, but the same launcher gives a size of ${world.size}. Unset what is left from another job.`,
    );
  }
  // A command that is typed into the shell of `srun --pty` runs only once.
  if (world !== undefined && mayBeSlurmTerminal(world, env) && terminalUse().isShellJob) {
    return undefined;
  }
  return world;
}

/**
 * Whether this may be the one task of `srun --pty`, whose other ranks run no program. A step that
 * its shell starts inherits the variable, but has no terminal.
 */
export function mayBeSlurmTerminal({ launcher, rank }: World, env: Environment): boolean {
  if (launcher !== "slurm" || rank !== 0 || !env.SLURM_PTY_PORT) return false;
  return terminalUse().hasTerminal || !hasAncestorNamed("slurmstepd");
}

function local(env: Environment): World | undefined {
  const place = placeIn(env, "commyard", LOCAL_RANK, [LOCAL_SIZE]);
  return place && { ...place, localRank: place.rank, runId: undefined };
}

function openMpi(env: Environment): World | undefined {
  const place = placeIn(env, "open-mpi", "OMPI_COMM_WORLD_RANK", ["OMPI_COMM_WORLD_SIZE"]);
  if (place === undefined) return undefined;
  return {
    ...place,
    localRank: numberIn(env, "OMPI_COMM_WORLD_LOCAL_RANK"),
    localSize: numberIn(env, "OMPI_COMM_WORLD_LOCAL_SIZE"),
    runId: env.PMIX_NAMESPACE || env.OMPI_MCA_ess_base_jobid || undefined,
  };
}

/** The mpiexec of MPICH, MVAPICH and Intel MPI. */
function hydra(env: Environment): World | undefined {
  const localSize = numberIn(env, "MPI_LOCALNRANKS");
  if (localSize === undefined) return undefined;
  const id = numberIn(env, "PMI_ID");
  const place =
    id === undefined
      ? placeIn(env, "pmi", "PMI_RANK", ["PMI_SIZE"])
      : { launcher: "pmi" as const, rank: id, rankVariable: "PMI_ID", size: undefined };
  if (place === undefined) return undefined;
  // No variable names the launch, but each host's proxy is told the one address of mpiexec.
  const mpiexec = ancestorsFlag("--control-port");
  return {
    ...place,
    localRank: numberIn(env, "MPI_LOCALRANKID"),
    localSize,
    runId: mpiexec === undefined ? pmiRunId(env) : `hydra-${mpiexec.replaceAll(":", "-")}`,
  };
}

/** Cray's PALS, and srun with `--mpi=pmi2` or `--mpi=cray_shasta`. */
function pmi(env: Environment): World | undefined {
  const place = placeIn(env, "pmi", "PMI_RANK", ["PMI_SIZE"]);
  if (place === undefined) return undefined;
  const step = slurm(env);
  if (step?.rank === place.rank && step.size === place.size) return step;
  return {
    ...place,
    localRank: numberIn(env, "PMI_LOCAL_RANK") ?? numberIn(env, "PALS_LOCAL_RANKID"),
    localSize: numberIn(env, "PMI_LOCAL_SIZE") ?? numberIn(env, "PALS_LOCAL_SIZE"),
    runId: pmiRunId(env),
  };
}

/** `PMI_JOBID` may be the same for every launch in a job, so the launch's own id comes first. */
function pmiRunId(env: Environment): string | undefined {
  return env.I_MPI_HYDRA_UUID || env.PALS_APID || env.PMI_JOBID || env.PMI_KVSNAME || undefined;
}

function pmix(env: Environment): World | undefined {
  const rank = numberIn(env, "PMIX_RANK");
  if (rank === undefined) return undefined;
  const step = env.PMIX_NAMESPACE?.startsWith("slurm.") === true ? slurm(env) : undefined;
  return (
    step ?? {
      launcher: "pmix",
      rank,
      rankVariable: "PMIX_RANK",
      size: numberIn(env, "PMIX_SIZE"),
      localRank: numberIn(env, "PALS_LOCAL_RANKID") ?? numberIn(env, "PMIX_LOCAL_RANK"),
      localSize: numberIn(env, "PALS_LOCAL_SIZE"),
      runId: env.PMIX_NAMESPACE || undefined,
    }
  );
}

function slurm(env: Environment): World | undefined {
  if (/^\s*-\d+\s*$/.test(env.SLURM_STEP_ID ?? "")) return undefined;
  const step = numberIn(env, "SLURM_STEP_ID");
  // A batch script and salloc's shell have SLURM_PROCID=0 and the job's size, yet run only once.
  if (step === undefined ? env.ENVIRONMENT === "BATCH" : step >= FIRST_SPECIAL_STEP) {
    return undefined;
  }
  const place = placeIn(env, "slurm", "SLURM_PROCID", ["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"]);
  if (place === undefined) return undefined;
  // A requeued job keeps its id.
  const parts = [env.SLURM_JOB_ID, step, env.SLURM_RESTART_COUNT];
  return {
    ...place,
    localRank: numberIn(env, "SLURM_LOCALID"),
    spansHosts: (numberIn(env, "SLURM_STEP_NUM_NODES") ?? 1) > 1,
    runId: parts[0] ? `slurm-${parts.filter((part) => part !== undefined).join(".")}` : undefined,
  };
}

function placeIn(
  env: Environment,
  launcher: Launcher,
  rankVariable: string,
  sizeVariables: readonly string[],
): { launcher: Launcher; rank: number; rankVariable: string; size: number } | undefined {
  const rank = numberIn(env, rankVariable);
  if (rank === undefined) return undefined;
  const size = sizeVariables.map((name) => numberIn(env, name)).find((each) => each !== undefined);
  if (size !== undefined) return { launcher, rank, rankVariable, size };
  throw new CommError(
    "ERR_BAD_CONFIG",
    `${rankVariable} is set but ${sizeVariables.join(" or ")} is not, and a rank is never paired with another launcher's size. Set both, or neither.`,
  );
}

function numberIn(env: Environment, name: string): number | undefined {
  const text = env[name]?.trim() ?? "";
  if (text === "") return undefined;
  if (/^\d{1,10}$/.test(text)) return Number(text);
  throw new CommError("ERR_BAD_CONFIG", `${name} is ${quote(text)}, not a whole number. Unset it.`);
}
