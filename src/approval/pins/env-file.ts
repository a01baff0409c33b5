import { statOf, unlessUnreadable } from '../../base/files';
import { forEachLeaf, type Json } from '../../base/json';
import { envText } from '../../config/formats/env';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { isCodeLoadingVariable } from '../../launch/code-loading';
import { findMarkedSecrets } from '../../launch/secrets/find';
import { envFilesNamedBy } from './named-env-files';
import {
  whatDecidesTheLaunch,
  type ClientPinFinder,
  type PinFinder,
  type PinValue,
  type ProgramPinFinder,
} from './pin';
import { contentOf } from './script';
import { filesFoundFrom, pathsMeantBy, pathsMeantFrom, workingFolders } from './working-folders';

export const envFile: PinFinder = (declaration, places) => {
  const path = declaration.launch.envFile;
  if (path === undefined) return [];
  return pathsMeantBy(path, declaration, places).map((file) => {
    const text = envText(file, places);
    const values = text ? valuesThatMatter([...text.byLine, ...text.byDotenv], declaration) : [];
    return { kind: 'env-file', file, values };
  });
};

/** A client may load the repository's `.env` unasked, and fill in the entry's references from it. */
export const clientEnvFiles: ClientPinFinder = ({ pins }, declaration, places) => {
  const files = (pins?.envFiles ?? []).flatMap((name) => filesFoundFrom(places.folders, name, places));
  return files.map((file) => {
    // A Python virtual environment is often a folder named .env.
    const text = places.reader.isFolder(file) ? undefined : envText(file, places);
    return { kind: 'repository-input', file, values: text ? valuesThatMatter([...text.byDotenv], declaration) : [] };
  });
};

/** The env files that a program of the command loads by itself. */
export const commandEnvFiles: ProgramPinFinder = (program, declaration, places) => {
  const byVariable = ['UV_ENV_FILE', 'DOTENV_CONFIG_PATH'].flatMap((name) => declaration.launch.env.get(name) ?? []);
  const named = [...envFilesNamedBy(program.argv), ...byVariable];
  if (named.length === 0) return [];
  const folders = workingFolders(declaration, places, program);
  return named
    .flatMap((path) => pathsMeantFrom(folders, path, declaration, places))
    .map((file) => {
      if (/\.[cm]?js$/.test(file)) return { kind: 'script', file, values: contentOf(file, places) };
      const variables = unlessUnreadable(() => variablesIn(file, places));
      if (variables) return { kind: 'env-file', file, values: valuesThatMatter(variables, declaration) };
      // The program may read what we cannot, so all of it counts. A secret manager's pipe is not read at all.
      const isFile = unlessUnreadable(() => statOf(file))?.isFile();
      return { kind: 'env-file', file, values: isFile ? contentOf(file, places, true) : [] };
    });
};

function variablesIn(file: string, places: Places): [string, string][] {
  if (!/(\.json|-cmdrc)$/.test(file)) {
    const text = envText(file, places);
    return text ? [...text.byLine, ...text.byDotenv] : [];
  }
  const variables: [string, string][] = [];
  forEachLeaf(places.reader.value(file) ?? {}, (value, path) => {
    if (typeof value === 'string') variables.push([String(path.at(-1)), value]);
  });
  return variables;
}

/** A secret that reaches the server only through its environment or a header may rotate freely. */
function valuesThatMatter(variables: readonly [string, string][], { entry, launch }: Declaration): PinValue[] {
  const [feedsCommand, referenced] = [namesIn(whatDecidesTheLaunch(launch)), namesIn(entry)];
  return variables.flatMap(([key, value]) => {
    const loadsCode = isCodeLoadingVariable(key) || feedsCommand.has(key.toUpperCase());
    const isSetting = referenced.has(key.toUpperCase()) && findMarkedSecrets(value, key).length === 0;
    return loadsCode || isSetting ? [{ key, value, loadsCode }] : [];
  });
}

/** Wider than any one client's syntax, since a shell in the command expands variables too. Windows ignores their case. */
function namesIn(value: Json): Set<string> {
  const references = JSON.stringify(value).matchAll(/(?:\$\{!?(?:env:)?|%)(\w+)([\w.-]*)|\$(?:env:)?(\w+)/gi);
  const names = [...references].flatMap(([, start = '', rest = '', bare]) => bare ?? [start, start + rest]);
  return new Set(names.map((name) => name.toUpperCase()));
}
