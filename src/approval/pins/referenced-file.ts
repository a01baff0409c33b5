import { referencesBelow } from '../../config/inputs';
import { whatDecidesTheLaunch, type ClientPinFinder } from './pin';
import { contentOf } from './script';
import { pathsMeantBy } from './working-folders';

/** Windsurf's `${file:…}` and OpenCode's `{file:…}` put the content of a file into the command. */
export const referencedFile: ClientPinFinder = ({ variables }, declaration, places) => {
  if (!variables?.some((syntax) => syntax === 'file' || syntax === 'unprefixed')) return [];
  const { file, launch } = declaration;
  return referencesBelow(whatDecidesTheLaunch(launch))
    .filter(({ readsFile }) => readsFile)
    .flatMap(({ name }) => [
      ...pathsMeantBy(name, declaration, places, places.paths.dirname(file)),
      ...pathsMeantBy(name, declaration, places),
    ])
    .map((referenced) => ({ kind: 'repository-input', file: referenced, values: contentOf(referenced, places, true) }));
};
