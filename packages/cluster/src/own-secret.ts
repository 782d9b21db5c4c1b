// A cluster's own secret is kept apart from the `secret` setting, which would also close the
// program's other connections, such as those to Dask.

/** For the workers on this machine: the secret, `@`, and the rendezvous that it is for. */
const VARIABLE = "COMMYARD_CLUSTER_SECRET";
const SECRET_BYTES = 32;

/** The secret of each rendezvous that this process hosts, by address. */
const hosted = new Map<string, string>();

export function makeSecret(): string {
  return process.getBuiltinModule("node:crypto").randomBytes(SECRET_BYTES).toString("hex");
}

/** Lets `secretAt` give the secret, until the function that this returns is called. */
export function rememberSecret(address: string, secret: string): () => void {
  hosted.set(address, secret);
  return () => {
    if (hosted.get(address) === secret) hosted.delete(address);
  };
}

/** The own secret of a rendezvous that this process hosts, or that started it. */
export function secretAt(address: string): string | undefined {
  const [, inherited, launcher] = /^(\w+)@(.*)$/s.exec(process.env[VARIABLE] ?? "") ?? [];
  return hosted.get(address) ?? (launcher === address ? inherited : undefined);
}

/**
 * The variable that passes a hosted rendezvous's secret to a child process. Empty if it made none.
 */
export function secretVariable(address: string): Record<string, string> {
  const secret = hosted.get(address);
  return secret === undefined ? {} : { [VARIABLE]: `${secret}@${address}` };
}
