import { typeNames, type TypePackage } from "../codec/value-types.ts";
import type { Config } from "../config/types.ts";
import type { Link } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { channels } from "../diagnostics.ts";
import { CommError } from "../errors.ts";
import type { RecyclerLoader } from "../memory/recycler.ts";
import {
  decodeGreeting,
  encodeGreeting,
  type Features,
  type Greeting,
} from "../session/greeting.ts";
import { Handshake } from "../session/handshake.ts";
import { Intake } from "../session/intake.ts";
import { offeredFeatures } from "../session/native-protocol.ts";
import { newChallenge, proveAsDialler, proveAsListener } from "../session/proof.ts";
import type { PeerProtocol, Terms } from "../session/protocol.ts";
import { lostError } from "../session/session.ts";
import { type Requirement, shortfall } from "../transports.ts";
import { bounded } from "../waits.ts";
import { LinkComm, SESSION } from "./comm.ts";
import type { Comm } from "./types.ts";

export interface CommContext extends Requirement {
  readonly backendName: string;
  readonly scheme: string;
  readonly config: Config;
  readonly loadDeviceMemory: DeviceMemoryLoader;
  readonly loadRecycler?: RecyclerLoader | undefined;
  readonly peerProtocols: readonly PeerProtocol[];
  readonly features?: Features;
  readonly typePackages?: readonly TypePackage[];
  /** What both ends must prove that they know. */
  readonly secret?: string | undefined;
  /** Present at a listener: where it is bound, and what it advertises. */
  readonly listenerLocations?: readonly string[];
}

/** Runs the handshake under its own deadline. On any failure the link is aborted. */
export async function establishComm(
  link: Link,
  context: CommContext,
  signal?: AbortSignal,
): Promise<Comm> {
  const { scheme, config, loadDeviceMemory, features = {}, typePackages = [] } = context;
  const peerName = (): string => `${scheme}://${link.describe().peerLocation}`;
  const intake = new Intake(link, config);
  intake.pool.recycler.load ??= context.loadRecycler;
  const handshake = new Handshake(link, intake);
  const offeredTypes = typeNames(typePackages);
  let agreed: { greeting: Greeting; terms: Terms };
  try {
    const offer = offeredFeatures(features, offeredTypes);
    agreed = await bounded(() => greet(link, handshake, context, offer), {
      operation: "The handshake",
      signal,
      timeoutMs: config.timeouts.handshake,
      timeoutError: () => handshakeTimeout(peerName(), config.timeouts.handshake),
    });
    checkRequiredTransports(link, peerName(), context);
  } catch (error) {
    link.abort();
    handshake.fail(error);
    throw error instanceof CommError
      ? error
      : lostError(peerName(), " during the handshake", error);
  }

  const comm = new LinkComm(
    {
      link,
      intake,
      ...agreed,
      context: { scheme, config, loadDeviceMemory, typePackages },
      peerName: peerName(),
    },
    context.backendName,
  );
  const session = comm[SESSION];
  session.onClosed = () => channels.commClose.publish({ comm, error: session.failure?.error });
  channels.commOpen.publish({ comm });
  handshake.handOver(session.delivery);
  session.announceTypes(typeNames(typePackages).filter((name) => !offeredTypes.includes(name)));
  return comm;
}

/** Exchanges greetings, proves the secret, chooses the protocol, and only then lets the link upgrade. */
async function greet(
  link: Link,
  handshake: Handshake,
  { scheme, config, secret, listenerLocations, peerProtocols, features = {} }: CommContext,
  offer: Features,
): Promise<{ greeting: Greeting; terms: Terms }> {
  const { upgrade } = link;
  const challenge = secret === undefined ? undefined : newChallenge();
  const own = encodeGreeting(config, upgrade?.offer, offer, challenge);
  const [theirs] = await Promise.all([handshake.receive(), handshake.send(own)]);
  const peerGreeting = decodeGreeting(theirs);
  const { localLocation, peerLocation } = link.describe();
  const party = { handshake, secret, peerGreeting, peerName: `${scheme}://${peerLocation}` };
  if (listenerLocations === undefined) {
    await proveAsDialler({ ...party, greetings: [own, theirs] }, peerLocation);
  } else {
    const locations = [localLocation, ...listenerLocations];
    await proveAsListener(
      { ...party, greetings: [theirs, own] },
      locations,
      config.timeouts.handshake,
    );
  }
  const protocol = peerProtocols.find((each) => each.recognises(peerGreeting))!;
  const terms = await protocol.agree(peerGreeting, features, config);
  await handshake.during(upgrade?.complete(peerGreeting.linkOffer));
  return { greeting: peerGreeting, terms };
}

function handshakeTimeout(peerName: string, timeoutMs: number): CommError {
  return new CommError(
    "ERR_HANDSHAKE_TIMEOUT",
    `The connection with ${peerName} opened, but the handshake did not finish within ` +
      `${timeoutMs} ms. The peer is busy or speaks another protocol; check its scheme, or raise ` +
      "timeouts.handshake.",
  );
}

function checkRequiredTransports(link: Link, peerName: string, context: CommContext): void {
  if (context.config.require.length === 0) return;
  const lack = shortfall(link.describe().transports, context);
  if (lack === undefined) return;
  throw new CommError(
    "ERR_TRANSPORT_REQUIRED",
    `The comm with ${peerName} would run ${lack}. Run "commyard doctor" on both hosts, or drop the requirement.`,
  );
}
