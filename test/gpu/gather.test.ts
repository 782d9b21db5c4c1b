import { expect, test } from "vitest";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { inChild } from "./children.mjs";

/** Gathers from a stand-in scheduler, whose one value is the list of serializers that it was sent. */
async function serializersAsked({ core }, protocol) {
  const listener = await core.listen(
    `${protocol}://127.0.0.1:0`,
    async (comm) => {
      for await (const message of comm) {
        const replies = {
          identity: { workers: {} },
          get_task_status: { k: "memory" },
          gather: { status: "OK", data: { k: message.serializers } },
        };
        const onStream = [
          {
            op: message.at?.(-1).op === "close-stream" ? "stream-closed" : "key-in-memory",
            key: "k",
          },
        ];
        await comm.write(replies[message.op] ?? onStream);
      }
    },
    { onError() {} },
  );
  const { connectClient } = process.getBuiltinModule("node:module").createRequire(process.argv[1])(
    "@commyard/dask",
  );
  const client = await connectClient(listener.contactAddress);
  return client.gather("k").finally(() => Promise.all([client.close(), listener.close()]));
}

test.each([
  ["ucx", "a GPU", ["cuda", "dask", "pickle"]],
  ["ucx", "no GPU", ["dask", "pickle"]],
  ["tcp", "a GPU", ["dask", "pickle"]],
])("a gather over %s with %s asks workers for %j", async (input, machine, expected) => {
  const env = { ...fakeCudaEnv(), ...(machine === "no GPU" && { LD_LIBRARY_PATH: "" }) };
  expect((await inChild(serializersAsked, { env, input })).result).toEqual(expected);
});
