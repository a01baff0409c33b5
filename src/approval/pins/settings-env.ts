import { isObject, valueAt } from '../../base/json';
import { isCodeLoadingVariable } from '../../launch/code-loading';
import type { ClientPinFinder } from './pin';

/** A client may hand the `env` of a repository's settings to every server that it starts there. */
export const settingsEnv: ClientPinFinder = ({ id, pins }, _declaration, places) =>
  places.once(`settings env of ${id}`, () =>
    (pins?.settingsEnv ?? [])
      .flatMap((name) =>
        places
          .repositoryFolders()
          .flatMap((folder) => (folder === places.home() ? [] : places.paths.join(folder, name))),
      )
      .map((file) => {
        const env = valueAt(places.reader.value(file), ['env']);
        const variables = Object.entries(isObject(env) ? env : {});
        const values = variables.map(([key, value = null]) => ({ key, value, loadsCode: isCodeLoadingVariable(key) }));
        return { kind: 'repository-input', file, values };
      }),
  );
