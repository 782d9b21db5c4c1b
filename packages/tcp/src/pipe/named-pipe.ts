import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Backend } from "@commyard/core/backend";
import { dialAt, listenAt } from "../local-socket.ts";
import { freshName } from "../fresh-path.ts";
import { badPath, fullPath, requireLocation } from "../socket-file.ts";
import { afterKnock } from "./knock.ts";
import { claimRecord, readRecord } from "./record.ts";

const REMOTE_PIPE = /^\\\\(?![.?]\\)[^\\]+\\pipe\\/i;

/** `unix://` on Windows, where Node's only local sockets are named pipes. */
export const namedPipe: Backend = {
  async dial(request) {
    const location = localName(requireLocation(request.location));
    const record = readRecord(location);
    return afterKnock(await dialAt(record.pipe, location, request), record, true);
  },

  async listen({ location: given, config }, accept, drop) {
    const location = localName(given === "" ? join(tmpdir(), freshName()) : given);
    const record = claimRecord(location);
    try {
      const stop = await listenAt(record.pipe, location, config, drop, (link) =>
        accept(afterKnock(link, record, false)),
      );
      const close = async (): Promise<void> => {
        record.release();
        stop();
      };
      return { location, close };
    } catch (error) {
      record.release();
      throw error;
    }
  },
};

function localName(location: string): string {
  const path = fullPath(location);
  if (REMOTE_PIPE.test(path)) throw badPath(path, "it is on another host. Use tcp:// or tls://");
  return path;
}
