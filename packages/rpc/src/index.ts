export type { RemoteFailure } from "./messages.ts";
export { type Rpc, rpc, type RpcOptions } from "./rpc.ts";
export {
  type CallContext,
  type Handler,
  type RpcServer,
  serve,
  type ServeOptions,
} from "./server.ts";
