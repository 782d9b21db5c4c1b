import { subscribe } from "node:diagnostics_channel";
import type { Warning } from "@commyard/core/backend";
import { parseProtocols } from "@commyard/core/internal";
import {
  childEnvironment,
  type JsonFlag,
  openRegistry,
  parseTimeout,
  type SettingsFlags,
} from "../flags.ts";
import { describeFailure, oneLine, print, printJson } from "../output.ts";
import type { Check, DoctorContext, Finding } from "./finding.ts";
import { gpuCheck } from "./gpu.ts";
import { applicationCheck, backendsCheck, interfacesCheck } from "./installation.ts";
import { selfTestCheck } from "./self-test.ts";

export interface DoctorFlags extends SettingsFlags, JsonFlag {
  readonly timeout: string;
}

const CHECKS: readonly Check[] = [
  applicationCheck,
  backendsCheck,
  interfacesCheck,
  gpuCheck,
  selfTestCheck,
];

export async function runDoctor(protocols: readonly string[], flags: DoctorFlags): Promise<void> {
  const warnings: Warning[] = [];
  subscribe("commyard:warning", (warning) => warnings.push(warning as Warning));
  const context: DoctorContext = {
    registry: await openRegistry(flags),
    env: await childEnvironment(flags),
    protocols: protocols.length === 0 ? [] : (parseProtocols(protocols) ?? []),
    timeoutMs: await parseTimeout(flags.timeout),
  };

  const findings: (Finding & { section: string })[] = [];
  for (const check of CHECKS) {
    if (!flags.json) print(check.title);
    const record = (finding: Finding) => {
      findings.push({ section: check.title, ...finding });
      if (!flags.json) printFinding(finding);
    };
    try {
      for await (const finding of check.run(context)) record(finding);
    } catch (error) {
      const { code, message } = describeFailure(error);
      // A bad setting stops every check that needs the settings, in the same words.
      if (findings.some(({ summary }) => summary === message)) {
        record({ subject: "skipped", status: "note", summary: "Mend the failure above first." });
      } else {
        record({ subject: check.title.toLowerCase(), status: "failed", summary: message, code });
      }
    }
    for (const { code, message } of warnings.splice(0)) {
      record({ subject: "settings", status: "warning", summary: message, code });
    }
    if (!flags.json) print();
  }

  const count = (wanted: Finding["status"]) =>
    findings.filter(({ status }) => status === wanted).length;
  const ok = count("failed") === 0;
  if (flags.json) printJson({ ok, findings });
  else print(`Failures: ${count("failed")}. Warnings: ${count("warning")}.`);
  if (!ok) process.exitCode = 1;
}

function printFinding({ subject, status, summary, code, fix, facts = {} }: Finding): void {
  const detail = (text: string) => print(`${" ".repeat(13)}${oneLine(text)}`);
  const tag = code === undefined ? "" : ` [${code}]`;
  print(`  ${status.padEnd(7)}  ${oneLine(`${subject}: ${summary}${tag}`)}`);
  for (const [name, value] of Object.entries(facts))
    detail(`${name}: ${[value].flat().join(", ")}`);
  if (fix !== undefined) detail(`Fix: ${fix}`);
}
