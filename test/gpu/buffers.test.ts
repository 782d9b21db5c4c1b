import { describe, test } from "vitest";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { bufferCases } from "./buffer-cases.mjs";

describe("on the fake driver", () => bufferCases(test, fakeCudaEnv()));
