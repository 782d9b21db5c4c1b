export { DaskCaller } from "./caller.ts";
export { DaskSession } from "./session.ts";
