import { stripVTControlCharacters } from "node:util";

export function print(text = ""): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(
    JSON.stringify(
      value,
      (_key, item: unknown) => (typeof item === "bigint" ? `${item}` : item),
      2,
    ),
  );
}

/** Escapes a peer's or a plugin's text, so that it cannot add lines or control the terminal. */
export function oneLine(text: string): string {
  return stripVTControlCharacters(text).replace(/\s*[\p{Cc}\u2028\u2029]+\s*/gu, " ");
}

/** Lines up columns. `alignRight` lists the indexes of those that hold figures. */
export function formatTable(
  rows: readonly (readonly string[])[],
  { alignRight = [], indent = "" }: { alignRight?: readonly number[]; indent?: string } = {},
): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widthOf = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    alignRight.includes(column) ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return cells.map((row) => (indent + row.map(pad).join("  ")).trimEnd()).join("\n");
}

export interface Failure {
  readonly code?: string;
  readonly message: string;
}

export function describeFailure(error: unknown): Failure {
  const { code, message } = Object(error) as { code?: unknown; message?: unknown };
  return {
    ...(typeof code === "string" && { code }),
    message: typeof message === "string" ? message : String(error),
  };
}

/**
 * Ends a command as failed; `run` calls it for whatever an action throws. With `json` the error
 * also goes to stdout as `{ error: { code, message } }`, beside any `context`.
 */
export function reportFailure(error: unknown, json: boolean, context: object = {}): void {
  const failure = describeFailure(error);
  if (json) printJson({ ...context, error: failure });
  // An error without a code is a fault in the program, and its stack is the useful part.
  const text =
    failure.code === undefined
      ? ((error instanceof Error ? error.stack : undefined) ?? failure.message)
      : `${failure.message} [${failure.code}]`;
  process.stderr.write(`commyard: ${text}\n`);
  process.exitCode = 1;
}
