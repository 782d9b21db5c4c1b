// What Node itself offers. `commyard bench` measures the same three.
import { FORK, NET_JSON, NET_MSGPACK } from "../harness.mjs";

export const subjects = [NET_MSGPACK, NET_JSON, FORK];
