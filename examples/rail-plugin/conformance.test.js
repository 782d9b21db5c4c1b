import { test } from "node:test";
import { conformance } from "@commyard/conformance";

conformance({ test, protocol: "rail" });
