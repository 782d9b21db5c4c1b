import { performance } from "node:perf_hooks";
import { CommError } from "@commyard/core/backend";
import {
  decodeRecord,
  encodeRecord,
  LANE,
  type ListenerDialect,
  openLanes,
  randomTag,
} from "@commyard/ucx-common";

/** UCX-Py waits 5 s for the 8 bytes that this record lacks, and then hangs up without a word. */
const UCX_PY_SILENCE_MS = 4000;

/** The opening record of UCXX 0.46 and later: a message tag and a checksum. */
export const listenerDialect: ListenerDialect = {
  name: "ucxx",

  async greet(endpoint) {
    const own = [randomTag()];
    const record = encodeRecord(own);
    await endpoint.send(LANE.stream, record);
    const sentAt = performance.now();
    const answer = await endpoint
      .receiveBytes(LANE.stream, record.length)
      .catch((cause: unknown) => {
        if (performance.now() - sentAt < UCX_PY_SILENCE_MS) throw cause;
        throw new CommError(
          "ERR_PROTOCOL",
          "A UCX client waited and hung up without answering, as UCX-Py and UCXX 0.45 do at a " +
            "listener for later UCXX. For those clients, install @commyard/ucx-legacy and listen on " +
            "ucx-old://.",
          { cause },
        );
      });
    openLanes(endpoint, own, decodeRecord(answer));
  },
};
