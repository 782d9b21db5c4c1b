// For @commyard/cluster. None of this is covered by semver.
export type { SchedulerFileContents } from "./scheduler-file/contents.ts";
export { findOwner } from "./scheduler-file/find.ts";
export { greet, type Greeted } from "./scheduler-file/greet.ts";
export { FileInUse, publishSchedulerFile } from "./scheduler-file/publish.ts";
