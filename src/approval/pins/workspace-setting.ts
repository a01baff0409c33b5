import type { Json } from '../../base/json';
import { referencesBelow } from '../../config/inputs';
import { workspaceSettings } from '../../config/workspace';
import type { ClientPinFinder, PinnedFile } from './pin';

/** The workspace's value for each `${config:…}` that the entry reaches. */
export const workspaceSetting: ClientPinFinder = ({ pins }, { entry, inputs, document }, places) => {
  if (!pins?.editorSettings) return [];
  // Most files have no such reference. An escape could spell one.
  if (!places.once(document, () => /\$\{config:|\\[xuU\r\n]/.test(document.text))) return [];
  const keysIn = (value: Json): string[] =>
    referencesBelow(value).flatMap(({ syntax, name }) => (syntax === 'config' ? name : []));
  const keys = new Set(keysIn([entry, inputs]));
  const pinned: PinnedFile[] = [];
  for (const key of keys) {
    for (const { file, values } of workspaceSettings(key, places, places.folders)) {
      pinned.push({ kind: 'repository-input', file, values: values.map((value) => ({ key, value, loadsCode: true })) });
      for (const next of keysIn(values)) keys.add(next);
    }
  }
  return pinned;
};
