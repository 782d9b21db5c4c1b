// Neither Debian nor conda-forge has these peers, so each variable names a Python that has one.
import { expect } from "vitest";
import { describeIsolated } from "../support/isolated.ts";
import { type Interop, testInterop } from "./interop.ts";

function describePeer(name: string, variable: string, interop: Interop) {
  const executable = process.env[variable];
  const suite = () =>
    void testInterop({
      ...interop,
      executable,
      expectInfo({ transports, details }) {
        // A Python peer gets neither the fast wire nor shared memory.
        expect(details).toMatchObject({
          wire: "dask",
          dialect: interop.scheme ? "ucx-py" : "ucxx",
        });
        expect(transports).toEqual(["tcp"]);
      },
    });
  const missing = executable ? undefined : `set ${variable} to a Python that has this peer`;
  describeIsolated(import.meta.url, name, suite, missing);
}

describePeer("ucx:// with distributed-ucxx", "COMMYARD_TEST_PYTHON_UCXX", { protocol: "ucx" });
describePeer("ucxx:// with distributed-ucxx", "COMMYARD_TEST_PYTHON_UCXX", { protocol: "ucxx" });
describePeer("ucxx:// with distributed-ucxx in multi-buffer mode", "COMMYARD_TEST_PYTHON_UCXX", {
  protocol: "ucxx",
  env: { DASK_DISTRIBUTED_UCXX__MULTI_BUFFER: "True" },
});
describePeer("ucx-old:// with UCX-Py", "COMMYARD_TEST_PYTHON_UCXPY", {
  protocol: "ucx",
  scheme: "ucx-old",
});
