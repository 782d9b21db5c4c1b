import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Config } from "@commyard/core";
import type { Check, Finding } from "./finding.ts";

const DAY_MS = 86_400_000;
const WARNING_DAYS = 30;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^]*?-----END CERTIFICATE-----/g;

/** Only warns: a file may hold certificates that are not in use, and the self-test fails on one that is. */
export const certificatesCheck: Check = {
  title: "Certificates",
  *run({ registry }) {
    const settings = certificateSettings(registry.settings.config.tls);
    if (settings.length === 0) yield { subject: "tls", status: "note", summary: "none is set" };
    for (const [key, value] of settings) {
      let certificates: X509Certificate[];
      try {
        certificates = readCertificates(value);
      } catch {
        // The parser's message is not shown, since it could quote a private key.
        certificates = [];
      }
      if (certificates.length === 0) {
        const fix = "Check the path, its permissions, and that the file is in PEM form.";
        yield { subject: key, status: "warning", summary: "no certificate can be read there", fix };
        continue;
      }
      const findings = certificates
        .sort((one, other) => Date.parse(one.validTo) - Date.parse(other.validTo))
        .map((certificate) => ({ subject: key, ...judgeDates(certificate) }));
      const warnings = findings.filter(({ status }) => status === "warning");
      yield* warnings.length > 0 ? warnings : findings.slice(0, 1);
    }
  },
};

function certificateSettings(tls: Config["tls"]): [key: string, value: string][] {
  const values = Object.entries({
    "tls.ca-file": tls.caFile,
    "tls.cert": tls.cert,
    "tls.client.cert": tls.client.cert,
    "tls.worker.cert": tls.worker.cert,
    "tls.scheduler.cert": tls.scheduler.cert,
  });
  return values.filter((entry): entry is [string, string] => entry[1] !== null);
}

/** `value` is a path or PEM text. */
function readCertificates(value: string): X509Certificate[] {
  const text = value.includes("\n") ? value : readFileSync(value, "utf8");
  const blocks = text.replace(/^[ \t]+/gm, "").match(CERTIFICATE) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

function judgeDates({ subject, validFrom, validTo }: X509Certificate): Omit<Finding, "subject"> {
  const name = subject ? `the certificate of ${subject.replaceAll("\n", ", ")}` : "the certificate";
  const [start, end] = [new Date(validFrom), new Date(validTo)];
  if (start.getTime() > Date.now()) {
    const summary = `${name} is not valid until ${start.toISOString()}`;
    return { status: "warning", summary, fix: "Check the clocks of this host and of the issuer." };
  }
  const days = Math.floor((end.getTime() - Date.now()) / DAY_MS);
  const date = end.toISOString();
  if (days >= WARNING_DAYS) return { status: "ok", summary: `${name} is valid until ${date}` };
  const left = days === 0 ? "within a day" : `in ${days} ${days === 1 ? "day" : "days"}`;
  return {
    status: "warning",
    summary: days < 0 ? `${name} expired at ${date}` : `${name} expires ${left}, at ${date}`,
    fix: "Issue a new one, and put it in the old one's place.",
  };
}
