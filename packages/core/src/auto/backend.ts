import type { Config } from "../config/types.ts";
import type { Backend, LinkRequest } from "../contract.ts";
import { AutoLink } from "./auto-link.ts";
import { Candidates, type Protocols } from "./candidates.ts";

/** `auto://HOST:PORT`: the ends meet over TCP, and each connection moves to the best backend. */
export function autoBackend(protocolsFor: (config: Config) => Protocols): Backend {
  const prepare = async (request: LinkRequest): Promise<[Candidates, LinkRequest]> => {
    const protocols = protocolsFor(request.config);
    const scheme = protocols.meetingScheme;
    const candidates = new Candidates(protocols, await protocols.open(scheme), request);
    return [candidates, { ...request, scheme }];
  };
  return {
    async dial(request) {
      const [candidates, toMeet] = await prepare(request);
      return new AutoLink(await candidates.meeting.backend.dial(toMeet), candidates, true);
    },
    async listen(request, accept, drop) {
      const [candidates, toMeet] = await prepare(request);
      await candidates.checkRequire();
      const { backend } = candidates.meeting;
      return backend.listen(toMeet, (link) => accept(new AutoLink(link, candidates, false)), drop);
    },
  };
}
