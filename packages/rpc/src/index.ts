export type { CallContext, Handler } from "./callee/incoming-call.ts";
export { type RpcServer, serve, type ServeOptions } from "./callee/server.ts";
export { rpc } from "./caller/peer.ts";
export type { Rpc, RpcCallOptions, RpcOptions } from "./caller/types.ts";
export { type ParentServer, serveParent, type ServeParentOptions } from "./child/serve-parent.ts";
export { type SpawnedServer, type SpawnOptions, spawnServer } from "./child/spawn-server.ts";
export type { RemoteFailure } from "./failures.ts";
export type { Call, Middleware } from "./middleware.ts";
export type { DrainOptions } from "./options.ts";
