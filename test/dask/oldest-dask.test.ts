import { oldestDaskPython } from "../support/deps.ts";
import { taskCases, useCluster } from "./task-cases.ts";

taskCases(useCluster(() => process.env.COMMYARD_TEST_PYTHON ?? oldestDaskPython()));
