export { type Exit, ProcessGroup } from "./child/process-group.ts";
export { dial, type DialOptions } from "./endpoints.ts";
export { throwIfErrorReply } from "./failures.ts";
