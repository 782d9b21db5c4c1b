/** A size for a message: exact, and readable too. */
export function describeBytes(bytes: number): string {
  const [unit, factor] = bytes >= 2 ** 30 ? ["GiB", 2 ** 30] : ["MiB", 2 ** 20];
  if (bytes < factor) return `${bytes} bytes`;
  return `${bytes} bytes (${Number((bytes / factor).toFixed(1))} ${unit})`;
}
