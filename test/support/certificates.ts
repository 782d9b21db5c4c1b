import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];

/** A throwaway certificate authority, made with the openssl command. */
export function createAuthority(name = "Test CA") {
  const folder = mkdtempSync(join(tmpdir(), "commyard-tls-"));
  const openssl = (...parts: string[][]) =>
    execFileSync("openssl", parts.flat(), { cwd: folder, stdio: "pipe" });
  const caFile = join(folder, "ca.pem");
  openssl(
    ["req", "-x509", ...NEW_KEY, "-keyout", "ca.key", "-out", caFile, "-subj", `/CN=${name}`],
    ["-addext", "keyUsage=critical,keyCertSign"],
  );

  /**
   * Gives `tls` settings for a new certificate, which names no host unless `altName` does. With
   * `days` 0 it expires within a second.
   */
  function issue(commonName: string, { days = 2, altName = `URI:urn:test:${commonName}` } = {}) {
    const [cert, key] = [join(folder, `${commonName}.pem`), join(folder, `${commonName}.key`)];
    openssl(
      ["req", ...NEW_KEY, "-keyout", key, "-out", "request.pem", "-subj", `/CN=${commonName}`],
      ["-addext", `subjectAltName=${altName}`],
    );
    openssl(
      ["x509", "-req", "-in", "request.pem", "-CA", caFile, "-CAkey", "ca.key", "-out", cert],
      ["-days", String(days), "-copy_extensions", "copy"],
    );
    return { caFile, cert, key };
  }

  return { folder, caFile, issue, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

/** The variables that give every Dask role, in Python and in Node, these credentials. */
export function daskTlsEnvironment(tls: { caFile: string; cert: string; key: string }) {
  const prefix = "DASK_DISTRIBUTED__COMM__TLS__";
  return Object.fromEntries([
    [`${prefix}CA_FILE`, tls.caFile],
    ...["SCHEDULER", "WORKER", "CLIENT"].flatMap((role) => [
      [`${prefix}${role}__CERT`, tls.cert],
      [`${prefix}${role}__KEY`, tls.key],
    ]),
  ]) as Record<string, string>;
}
