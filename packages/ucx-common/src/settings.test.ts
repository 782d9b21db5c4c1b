import { expect, test } from "vitest";
import { absentTransports, translateSettings } from "./settings.ts";

const UNSET = { tcp: null, nvlink: null, infiniband: null, rdmacm: null, cudaCopy: null };
const translate = (ucx, env = {}, hasRdmaCm = true) =>
  translateSettings({ ...UNSET, environment: {}, ...ucx }, { env, hasRdmaCm });

test("with no flags UCX configures itself", () => {
  expect(translate({})).toEqual({
    flags: {},
    environment: {},
    cudaReason: undefined,
    warnings: [],
  });
});

test.each([
  [{ tcp: true }, "tcp", "tcp"],
  [{ tcp: true, cudaCopy: true }, "tcp,cuda_copy", "tcp"],
  [{ nvlink: true }, "tcp,cuda_copy,cuda_ipc", "tcp"],
  [{ infiniband: true }, "rc,tcp", "tcp"],
  [{ infiniband: true, nvlink: true, rdmacm: true }, "rc,tcp,cuda_copy,cuda_ipc", "rdmacm"],
])("%o translates as in Dask", (flags, TLS, SOCKADDR_TLS_PRIORITY) => {
  const translated = translate(flags);
  expect(translated.flags).toEqual({ TLS, SOCKADDR_TLS_PRIORITY });
  expect(translated.cudaReason !== undefined).toBe(TLS.includes("cuda"));
});

test("a flag that is off keeps its transport out, and asks for no CUDA context", () => {
  expect(translate({ nvlink: false, infiniband: false })).toMatchObject({
    flags: { TLS: "^ib,cuda_ipc" },
    cudaReason: undefined,
  });
});

test("real variables beat the flags, which beat ucx.environment, and each loser is named", () => {
  const { flags, environment, warnings } = translate(
    { tcp: true, environment: { "sockaddr-tls-priority": "rdmacm", "memtype-cache": "n" } },
    { UCX_TLS: "all" },
  );
  expect(flags).toEqual({ SOCKADDR_TLS_PRIORITY: "tcp" });
  expect(environment).toEqual({ MEMTYPE_CACHE: "n" });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('UCX_TLS="all" takes precedence'),
    expect.stringContaining("ucx.environment.sockaddr-tls-priority has no effect"),
  ]);
});

test("rdmacm without an RDMA connection manager warns and uses TCP", () => {
  const { flags, warnings } = translate({ rdmacm: true }, {}, false);
  expect(flags).toEqual({ SOCKADDR_TLS_PRIORITY: "tcp" });
  expect(warnings).toMatchObject([{ subject: "ucx.rdmacm" }]);
});

test("only transports that were asked for count as absent", () => {
  const ucx = { ...UNSET, environment: {}, infiniband: true, nvlink: true };
  expect(absentTransports(ucx, ["tcp", "rc_mlx5"])).toEqual(["nvlink"]);
});
