// For clients with no deny list. One mark works in every client and format, and needs no copy of the entry to undo.
import { UserError } from '../base/errors';
import { isObject, isSameJson, valueAt, type JsonObject, type JsonPath } from '../base/json';
import { helperKeys, readLaunch } from '../config/launch';
import type { Declaration } from '../config/model';
import { editConfig, targetOf } from './config';

/** No program is found under it, and no client knows it as a URL scheme. */
const mark = 'disabled-by-mcp-latch:';
/** Helper commands go to a shell, even when the URL leads nowhere. */
const shellMark = 'exit 1; ';

export function isDisabledInConfig({ launch }: Declaration): boolean {
  return (launch.command ?? launch.url)?.startsWith(mark) === true;
}

/** Throws `UserError` if the entry is no longer the one that was shown, or its file may not be edited. */
export function setDisabledInConfig(
  declaration: Declaration,
  openFolders: readonly string[],
  isDisabled: boolean,
): void {
  const { path, document, file } = declaration;
  const written = valueAt(document.value, path);
  const marks = isObject(written) ? marksIn(written) : [];
  if (marks.length === 0) throw new UserError(`${file} was left as it is: the entry has no command or URL of its own.`);
  editConfig(targetOf(declaration, openFolders), (draft) => {
    if (!isSameJson(draft.get(path), written))
      throw new UserError(`${file} was left as it is: the entry has just changed.`);
    for (const [field, prefix] of marks) {
      if (isDisabled) draft.replacePrefix([...path, ...field], '', prefix);
      else draft.replacePrefix([...path, ...field], prefix, '');
    }
  });
}

function marksIn(entry: JsonObject): [JsonPath, string][] {
  const { paths } = readLaunch(entry);
  const all: [JsonPath, string][] = [
    [paths.command, mark],
    [paths.url, mark],
    ...helperKeys.map((key): [JsonPath, string] => [[key], shellMark]),
  ];
  return all.filter(([field]) => typeof valueAt(entry, field) === 'string');
}
