import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { timeoutMs } from "../conformance/support.ts";

describe("auto://, ending on shm", () => conformance({ test, timeoutMs, protocol: "auto" }));
