const TOKEN =
  /\s*(?:#.*$|([[\](){}:,]|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^\s[\](){}:,#'"]+)|$)/y;
const NUMBER =
  /^[+-]?(?:0x[\da-f]+|0o[0-7]+|0b[01]+|0+|[1-9]\d*|(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)$/i;
const WORDS = new Map<string, boolean | null>([
  ["true", true],
  ["false", false],
  ["none", null],
  ["null", null],
]);
const ESCAPES: Readonly<Record<string, string>> = {
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  "'": "'",
  '"': '"',
  "\\": "\\",
};

function tokenize(text: string): string[] {
  const tokens: string[] = [];
  TOKEN.lastIndex = 0;
  for (;;) {
    const match = TOKEN.exec(text);
    if (match === null) throw new SyntaxError();
    if (match[1] === undefined) return tokens;
    tokens.push(match[1]);
  }
}

function readScalar(token: string): unknown {
  if (token.startsWith("'") || token.startsWith('"')) {
    return token
      .slice(1, -1)
      .replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/g, (whole, code: string) =>
        code.length > 1
          ? String.fromCharCode(parseInt(code.slice(1), 16))
          : (ESCAPES[code] ?? whole),
      );
  }
  if (WORDS.has(token.toLowerCase())) return WORDS.get(token.toLowerCase());
  const digits = token.replace(/(?<=\d)_(?=\d)/g, "");
  if (!NUMBER.test(digits)) throw new SyntaxError();
  return (digits.startsWith("-") ? -1 : 1) * Number(digits.replace(/^[+-]/, ""));
}

/** Reads comma-separated items up to `closer`, which is undefined for the end of the text. */
function readItems<Item>(tokens: string[], closer: string | undefined, read: () => Item): Item[] {
  const items: Item[] = [];
  while (tokens[0] !== closer) {
    items.push(read());
    if (tokens[0] !== closer && tokens.shift() !== ",") throw new SyntaxError();
  }
  tokens.shift();
  return items;
}

function readValue(tokens: string[]): unknown {
  const token = tokens.shift();
  if (token === undefined) throw new SyntaxError();
  if (token === "[" || token === "(") {
    return readItems(tokens, token === "[" ? "]" : ")", () => readValue(tokens));
  }
  if (token !== "{") return readScalar(token);
  return Object.fromEntries(
    readItems(tokens, "}", () => {
      const name = readScalar(tokens.shift() ?? "");
      if (tokens.shift() !== ":") throw new SyntaxError();
      return [String(name), readValue(tokens)] as const;
    }),
  );
}

/**
 * Reads a variable's value as Dask does: a Python literal, or else the text itself. JSON's `true`,
 * `false` and `null` are understood too.
 */
export function parsePythonLiteral(text: string): unknown {
  try {
    const tokens = tokenize(text);
    const items = readItems(tokens, undefined, () => readValue(tokens));
    if (items.length === 0) return text;
    return items.length === 1 ? items[0] : items;
  } catch {
    return text;
  }
}
