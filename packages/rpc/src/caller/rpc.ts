import { CommError, type WaitOptions } from "@commyard/core";
import { checkOptions, parseAddress, RULES, warn } from "@commyard/core/internal";
import { Replicas } from "../balancer/replicas.ts";
import { dial } from "../endpoints.ts";
import { atLeast, MIDDLEWARE_RULE, refuseWithout } from "../options.ts";
import { offering } from "../protocol.ts";
import { Connection } from "./connection.ts";
import { Ledger } from "./ledger.ts";
import { Peer } from "./peer.ts";
import type { AnyOperations, Rpc, RpcOptions } from "./types.ts";

const DIAL_LINGER_MS = 1000;

/**
 * Makes a caller for the server at `address`, be it commyard's or Dask's. Given a list, it balances
 * its calls over all of those servers. It dials at first use.
 */
export function rpc<Operations = AnyOperations>(
  address: string | readonly string[],
  options: RpcOptions = {},
): Rpc<Operations> {
  const { maxConnections, maxUnsentBytes, maxQueued, middleware, onEvent, ...rest } = options;
  checkOptions(
    "rpc()",
    { maxConnections, maxUnsentBytes, maxQueued, middleware, onEvent },
    {
      maxConnections: atLeast(1),
      maxUnsentBytes: atLeast(0),
      maxQueued: atLeast(0),
      middleware: MIDDLEWARE_RULE,
      onEvent: RULES.function,
    },
  );
  if ((options as WaitOptions).signal !== undefined) {
    const message = "The signal of rpc() has no effect. Give it to a call, or close() the client.";
    warn({ code: "COMMYARD_SETTING_UNUSED", subject: "signal", message });
  }
  const ledger = new Ledger(maxUnsentBytes, rest.registry);
  const maxCalls = maxConnections;
  if (!isList(address)) {
    refuseWithout("rpc()", { maxQueued, onEvent }, "a list of addresses, which may have just one");
    const connection = new Connection(
      {
        maxCalls,
        lingerMs: DIAL_LINGER_MS,
        dial: (signal, offer) => dial(address, { ...(offer ? offering(rest) : rest), signal }),
      },
      ledger,
    );
    const servers = () => [{ address, pid: undefined, ...connection.stats }];
    return new Peer(address, connection, ledger, { ...options, servers }).facade();
  }
  if (address.length === 0) {
    throw new CommError("ERR_BAD_ADDRESS", "rpc() was given an empty list of addresses.");
  }
  address.forEach(parseAddress);
  const list = [...new Set(address.map(String))];
  const replicas = new Replicas(list, ledger, { dialOptions: rest, maxCalls, maxQueued, onEvent });
  const servers = () => replicas.servers();
  const onClosed = () => replicas.stop();
  return new Peer(list.join(","), replicas.balancer, ledger, {
    ...options,
    servers,
    onClosed,
  }).facade();
}

function isList(address: unknown): address is readonly string[] {
  return Array.isArray(address);
}
