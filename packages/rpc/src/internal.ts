export { dial, type DialOptions } from "./endpoints.ts";
export { throwIfErrorReply } from "./failures.ts";
