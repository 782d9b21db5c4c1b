// A subject's server or one of its clients, which does what its parent asks.
import { describeFailure, type Failure } from "../output.ts";
import { type Job, type Outcome, timeTrips, type Trip } from "./timing.ts";

/** What a subject's module exports. Both ends stay on loopback. */
interface Ends {
  /** Gives the address for `connect`. A subject that starts its own server has none. */
  listen?(options: unknown): Promise<string>;
  connect(options: unknown, address: string): Promise<Connection>;
  readonly trips: Record<string, (connection: Connection, ...args: unknown[]) => Promise<Trip>>;
}

interface Connection {
  readonly transports?: readonly string[];
}

const [moduleUrl, optionsJson] = process.argv.slice(2) as [string, string];
const options: unknown = JSON.parse(optionsJson);
const load = () => import(moduleUrl) as Promise<Ends>;
const connections: Connection[] = [];
let address = "";

const actions = {
  listen: async () => (await load()).listen?.(options),
  async connect(to: string): Promise<readonly string[]> {
    address = to;
    connections.push(await (await load()).connect(options, address));
    return connections[0]!.transports ?? [];
  },
  async time(job: Job, ms: number): Promise<Outcome> {
    while (connections.length < (job.connections ?? 1)) await actions.connect(address);
    const makeTrip = (await load()).trips[job.trip]!;
    const trips: Trip[] = [];
    for (let index = 0; index < (job.atOnce ?? 1); index++) {
      trips.push(await makeTrip(connections[index % connections.length]!, ...(job.args ?? [])));
    }
    return timeTrips(trips, job, ms);
  },
};

export type Actions = typeof actions;

export type Reply = { result: unknown } | { error: Failure };

process.on("message", ([name, ...values]: [keyof Actions, ...unknown[]]) => {
  (actions[name] as (...values: unknown[]) => Promise<unknown>)(...values).then(
    (result) => process.send?.({ result }),
    (error: unknown) => process.send?.({ error: describeFailure(error) }),
  );
});
process.on("disconnect", () => process.exit());
