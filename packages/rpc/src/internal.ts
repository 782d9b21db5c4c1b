export { throwIfErrorReply } from "./messages.ts";
export { dial, type DialOptions } from "./rpc.ts";
