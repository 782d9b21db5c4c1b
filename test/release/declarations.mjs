// Compares the type declarations of two checkouts, from the entry points that the API reports cover.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

// TypeScript 7 has no stable compiler API, so this is the compiler that writes the API reports.
const require = createRequire(import.meta.url);
const ts = createRequire(require.resolve("@microsoft/api-extractor"))("typescript");

/** The `exports` of every package, by specifier, except `/internal`, which semver does not cover. */
export function entryPointsOf(root) {
  const entries = readdirSync(join(root, "packages")).flatMap((name) => {
    const folder = join(root, "packages", name);
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return Object.entries(manifest.exports)
      .filter(([subpath]) => subpath !== "./internal")
      .map(([subpath, { types }]) => [
        manifest.name + subpath.slice(1),
        types && join(folder, types),
      ]);
  });
  return new Map(entries);
}

/**
 * Gives the path of each export, member, parameter and string literal that can be reached from the
 * `before` file of a pair and not from its `after` file.
 */
export function lostNames(pairs) {
  const files = pairs.flatMap(({ before, after }) => [before, after]);
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ESNext };
  const program = ts.createProgram(files, { ...options, lib: ["lib.esnext.d.ts"], types: [] });
  const checker = program.getTypeChecker();
  const compared = new Map();

  const isOwn = (symbol) =>
    symbol?.declarations?.some((it) => !it.getSourceFile().fileName.includes("/node_modules/"));
  /** A symbol key is named with a number that differs between the two checkouts. */
  const nameOf = (symbol) => symbol.name.replace(/@\d+$/, "");
  const membersOf = (type) => {
    const present = type.getNonNullableType();
    return present.isUnion() ? present.types : [present];
  };
  const fewest = (lists) => lists.sort((a, b) => a.length - b.length)[0];
  const typeOf = (symbol) => checker.getTypeOfSymbol(symbol);

  /** Each alternative of `before` must have a counterpart among those of `after`. */
  function lostFromType(before, after, path) {
    return membersOf(before).flatMap((member) => {
      if (member.isStringLiteral()) {
        return checker.isTypeAssignableTo(member, after) ? [] : [`${path} "${member.value}"`];
      }
      if (!(member.flags & ts.TypeFlags.StructuredType)) return [];
      return fewest(membersOf(after).map((other) => lostFromObject(member, other, path)));
    });
  }

  function lostFromObject(before, after, path) {
    const key = `${before.id} ${after.id}`;
    if (!compared.has(key)) {
      // A type that contains itself is not entered again.
      compared.set(key, []);
      compared.set(key, [
        ...lostFromProperties(before, after, path),
        ...lostFromSignatures(before, after, path),
        ...(before.typeArguments ?? []).flatMap((argument, at) =>
          after.typeArguments?.[at] ? lostFromType(argument, after.typeArguments[at], path) : [],
        ),
      ]);
    }
    return compared.get(key);
  }

  function lostFromProperties(before, after, path) {
    const kept = new Map(after.getProperties().map((symbol) => [nameOf(symbol), symbol]));
    return before
      .getProperties()
      .filter((symbol) => isOwn(symbol) && !symbol.name.startsWith("#"))
      .flatMap((symbol) => {
        const [other, inner] = [kept.get(nameOf(symbol)), `${path}.${nameOf(symbol)}`];
        return other ? lostFromType(typeOf(symbol), typeOf(other), inner) : [inner];
      });
  }

  function lostFromSignatures(before, after, path) {
    const signaturesOf = (type) => [...type.getCallSignatures(), ...type.getConstructSignatures()];
    const lostFrom = (signature, other) => [
      ...signature.parameters.flatMap((symbol, at) => {
        const inner = `${path}(${symbol.name})`;
        const counterpart = other.parameters[at];
        return counterpart ? lostFromType(typeOf(symbol), typeOf(counterpart), inner) : [inner];
      }),
      ...lostFromType(signature.getReturnType(), other.getReturnType(), `${path}()`),
    ];
    return signaturesOf(before).flatMap(
      (signature) =>
        fewest(signaturesOf(after).map((other) => lostFrom(signature, other))) ?? [`${path}()`],
    );
  }

  /** An export may be a value, a type or, as a class is, both. */
  function exportsOf(file) {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    return checker.getExportsOfModule(module).flatMap((exported) => {
      const isAlias = exported.flags & ts.SymbolFlags.Alias;
      const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
      return [
        symbol.flags & ts.SymbolFlags.Value && [exported.name, typeOf(symbol)],
        symbol.flags & ts.SymbolFlags.Type && [
          `type ${exported.name}`,
          checker.getDeclaredTypeOfSymbol(symbol),
        ],
      ].filter(Boolean);
    });
  }

  const lost = pairs.flatMap(({ name, before, after }) => {
    const kept = new Map(exportsOf(after));
    return exportsOf(before).flatMap(([exported, type]) => {
      const path = `${name}: ${exported}`;
      return kept.has(exported) ? lostFromType(type, kept.get(exported), path) : [path];
    });
  });
  return [...new Set(lost)];
}
