import { canonicalPath, isWithin } from '../../base/files';
import { isObject, valueAt } from '../../base/json';
import type { Places } from '../../config/places';
import type { DenyList } from '../deny-list';
import { whyUntrusted } from '../trust';
import { geminiFolder } from './files';

export const geminiList: DenyList = {
  id: 'gemini-cli',

  path: ['mcp', 'excluded'],
  file: (places) => places.paths.join(geminiFolder(places), 'settings.json'),

  whyUntrusted: (server, places) => whyUntrusted(server, places, 'Gemini CLI', trusts),
  trustFiles: (places) => [trustFile(places)],
  // Gemini expands variables in its list but not in a server's name, so each "$" is written as the fallback of a
  // variable that no file can set. An empty name in the list would keep it from starting at all.
  byName: (name) => (name === '' ? undefined : name.replaceAll('$', () => '${ :-$}')),
};

function trustFile(places: Places): string {
  const moved = places.movedBy('GEMINI_CLI_TRUSTED_FOLDERS_PATH');
  return moved ?? places.paths.join(geminiFolder(places), 'trustedFolders.json');
}

function trusts(folder: string, places: Places): boolean {
  const { reader, machine, paths } = places;
  const asksForTrust = valueAt(reader.value(geminiList.file(places)), ['security', 'folderTrust', 'enabled']) !== false;
  if (!asksForTrust || machine.env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return true;
  const rules = reader.value(trustFile(places));
  // The longest rule that covers the folder decides.
  const [nearest] = Object.entries(isObject(rules) ? rules : {})
    .filter(([path, level]) => isWithin(folder, canonicalPath(level === 'TRUST_PARENT' ? paths.dirname(path) : path)))
    .sort(([first], [second]) => second.length - first.length);
  return nearest !== undefined && nearest[1] !== 'DO_NOT_TRUST';
}
