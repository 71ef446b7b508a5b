/** An ESLint rule: no module may import itself through others, not even lazily or for a type. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import ts from "typescript";

const imports = new Map();

function importsOf(file) {
  if (!imports.has(file)) {
    const names = ts.preProcessFile(readFileSync(file, "utf8")).importedFiles.map(({ fileName }) => fileName);
    const paths = names.filter((name) => name.startsWith(".")).map((name) => resolve(dirname(file), name));
    imports.set(file, paths.flatMap((path) => [`${path}.ts`, `${path}.tsx`]).filter(existsSync));
  }
  return imports.get(file);
}

/** The shortest chain of imports that leads from the file back to it, if there is one. */
function cycleThrough(file) {
  const chains = new Map([[file, [file]]]);
  // A map's loop also visits what is added to it meanwhile.
  for (const [last, chain] of chains) {
    for (const next of importsOf(last)) {
      if (next === file) return [...chain, file];
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
}

export const noImportCycle = {
  create: (context) => ({
    Program(node) {
      // An editor lints a file again after each change to it.
      imports.delete(context.filename);
      const cycle = cycleThrough(context.filename)?.map((file) => relative(context.cwd, file));
      if (cycle) context.report({ node, message: `These import each other: ${cycle.join(" → ")}` });
    },
  }),
};
