export { type Client, type ClientOptions, connectClient } from "./client.ts";
export { Future, type FutureStatus } from "./future.ts";
export type { Key } from "./keys.ts";
export type { TimedOptions } from "./polling.ts";
export type { Queue, QueueOptions } from "./queue.ts";
export type { TaskFailure } from "./results/task-exception.ts";
export type { ScatterOptions } from "./scatter.ts";
export type { SchedulerFileContents } from "./scheduler-file/contents.ts";
export {
  findScheduler,
  type FindSchedulerOptions,
  type FoundScheduler,
} from "./scheduler-file/find.ts";
export type { SchedulerIdentity } from "./scheduler-operations.ts";
export type { MapOptions, SubmitOptions } from "./tasks/submit.ts";
export type { Variable, VariableGetOptions } from "./variable.ts";
