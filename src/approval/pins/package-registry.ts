import { parse } from 'ini';
import { forEachLeaf, valueAt, type Json } from '../../base/json';
import type { Places } from '../../config/places';
import type { PinnedFile, PinValue, ProgramPinFinder } from './pin';
import { filesFoundFrom, workingFolders } from './working-folders';

/** A package manager's settings file, and the keys in it that swap the program, load code or redirect a download. */
interface SettingsFile {
  readonly name: string;
  readonly programs: RegExp;
  readonly keys: RegExp;
  readonly read?: (file: string, places: Places) => Json | undefined;
}

const uv = { programs: /^uvx?$/, keys: /index|find-links|insecure|sources|python-install-mirror/ };
const parseIni = (text: string): Json => parse(text);

const settingsFiles: readonly SettingsFile[] = [
  {
    name: '.npmrc',
    programs: /^(npx|npm|pnpm|pnpx|yarn|bun|bunx)$/,
    keys: /^(.*:)?registry$|^(node.options|script.shell|shell|git|call|package|prefix|cache|(user|global)config|(https.)?proxy|strict.ssl|ca(file)?)(\.\d+)?$|\$\{/i,
    read: (file, places) => places.reader.parsed(file, parseIni),
  },
  { name: '.yarnrc.yml', programs: /^yarn$/, keys: /^(yarnPath|plugins)|npmRegistryServer$/ },
  { name: 'bunfig.toml', programs: /^bunx?$/, keys: /^preload|^install\.(registry|scopes\.[^.]+)(\.url)?$/ },
  { ...uv, name: 'uv.toml' },
  { ...uv, name: 'pyproject.toml', read: (file, places) => valueAt(places.reader.value(file), ['tool', 'uv']) },
];

const managers = new RegExp(settingsFiles.map(({ programs }) => programs.source).join('|'));

export const packageRegistry: ProgramPinFinder = (program, declaration, places) => {
  const { name } = program;
  if (!managers.test(name)) return [];
  const folders = workingFolders(declaration, places, program);
  return places.once(`settings of ${name} in ${folders.join('\0')}`, () =>
    settingsFiles
      .filter((settings) => settings.programs.test(name))
      .flatMap((settings) =>
        filesFoundFrom(folders, settings.name, places).map((file) => pinnedIn(file, settings, places)),
      ),
  );
};

function pinnedIn(file: string, { keys, read }: SettingsFile, places: Places): PinnedFile {
  const values: PinValue[] = [];
  forEachLeaf((read ? read(file, places) : places.reader.value(file)) ?? {}, (value, path) => {
    if (keys.test(path.join('.'))) values.push({ key: path.join('.'), value, loadsCode: true });
  });
  return { kind: 'repository-input', file, values };
}
