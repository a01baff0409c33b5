import { isArray, isObject, valueAt, type JsonPath } from '../base/json';
import type { Document, Span } from '../config/document';
import type { Declaration } from '../config/model';
import type { Target } from './finding';

/** Where a value of the entry is written in its file. Our own wrapper moves the command to the end of its arguments. */
export function pathInFile({ path, wrapped, launch, document }: Declaration, inEntry: JsonPath): JsonPath {
  if (!wrapped) return path.concat(inEntry);
  const { command, args, firstArg } = launch.paths;
  const written = valueAt(document.value, [...path, ...args]);
  const isArgument = inEntry.slice(0, -1).join() === args.join();
  if (!isArray(written) || !(isArgument || inEntry.join() === command.join())) return [...path, ...inEntry];
  const index = isArgument ? Number(inEntry.at(-1)) - firstArg : -1;
  return [...path, ...args, written.length - launch.args.length + index];
}

/** False for a value that the client merges in from another file. */
export function isWrittenHere(declaration: Declaration, { path, isFromTop }: Target): boolean {
  const root = declaration.document.value;
  if (isFromTop || declaration.wrapped || !isObject(valueAt(root, declaration.path))) return true;
  return valueAt(root, pathInFile(declaration, path)) !== undefined;
}

export function locate(document: Document, path: JsonPath, { text, isKey }: Target): Span {
  const { start, end } = isKey ? document.keySpanOf(path) : document.spanOf(path);
  if (!text || isKey) return { start, end };
  const source = document.text.slice(start, end);
  const written = source.includes(text) ? text : JSON.stringify(text).slice(1, -1);
  const offset = source.indexOf(written);
  return offset < 0 ? { start, end } : { start: start + offset, end: start + offset + written.length };
}
