import { expect, test } from "vitest";
import { parseVisibleDevices, resolveVisibleDevices } from "./visible-devices.ts";

const gpu = (uuid, migInstances = []) => ({ uuid, migInstances });
const gpus = [
  gpu("GPU-aa11"),
  gpu("GPU-aa22"),
  gpu("GPU-bb33", [
    { uuid: "MIG-cc44", gpuInstance: 1, computeInstance: 0 },
    { uuid: "MIG-dd55", gpuInstance: 2, computeInstance: 0 },
  ]),
];

test("entries are tagged, and keep their text", () => {
  expect(parseVisibleDevices(undefined)).toBe("all");
  expect(parseVisibleDevices("2, 0")).toEqual([
    { kind: "index", token: "2", index: 2 },
    { kind: "index", token: " 0", index: 0 },
  ]);
  expect(parseVisibleDevices("GPU-aa11,MIG-GPU-bb33/1/0")).toEqual([
    { kind: "gpu", token: "GPU-aa11" },
    { kind: "mig", token: "MIG-GPU-bb33/1/0" },
  ]);
});

test.each([
  [undefined, ["GPU-aa11", "GPU-aa22", "MIG-cc44", "MIG-dd55"]],
  ["", []],
  ["-1", []],
  ["none", []],
  ["2,0", ["GPU-bb33", "GPU-aa11"]],
  ["0,-1,1", ["GPU-aa11"]],
  ["0,7,1", ["GPU-aa11"]],
  ["0,,1", ["GPU-aa11"]],
  ["1,1", []],
  ["GPU-aa11,GPU-aa11", []],
  ["GPU-aa2,GPU-AA11", ["GPU-aa22", "GPU-aa11"]],
  ["GPU-aa", []],
  ["GPU-", []],
  ["MIG-dd55", ["MIG-dd55"]],
  ["MIG-GPU-bb33/2/0", ["MIG-dd55"]],
  ["MIG-GPU-bb33/3/0", []],
])("%j names %j", (list, uuids) => {
  expect(resolveVisibleDevices(list, gpus).map(({ gpu, mig }) => (mig ?? gpu).uuid)).toEqual(uuids);
});
