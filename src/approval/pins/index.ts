import { kept } from '../../base/collections';
import { clientsOf } from '../../clients';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { programsOf } from '../../launch/unwrap';
import { clientSandbox } from './client-sandbox';
import { configLayer } from './config-layer';
import { clientEnvFiles, commandEnvFiles, envFile } from './env-file';
import { reachOf } from './further-programs';
import { importedBy } from './imports';
import { packageRegistry } from './package-registry';
import { packageScript, taskScript } from './package-script';
import { digestOfPins, pinsIn, pinsVersion, type Pin, type PinnedFile, type Pins, type StartedProgram } from './pin';
import { referencedFile } from './referenced-file';
import { script } from './script';
import { settingsEnv } from './settings-env';
import { workspaceSetting } from './workspace-setting';

const ofClient = [workspaceSetting, settingsEnv, clientEnvFiles, configLayer, referencedFile];
const ofEntry = [envFile, clientSandbox];
const ofPrograms = [packageRegistry, packageScript, script];

export const noPins: Pins = { items: [], consulted: [], digest: undefined };

/** Throws `UnreadableFile`. */
export function pinsOf(declaration: Declaration, places: Places): Pins {
  if (declaration.carrier === 'launch' || declaration.elsewhere !== undefined) return noPins;
  const known = places.once(pinsOf, () => new WeakMap<Declaration, Pins>());
  return kept(known, declaration, () => findPins(declaration, places));
}

function findPins(declaration: Declaration, places: Places): Pins {
  const pinnedBy = (programs: readonly StartedProgram[]): PinnedFile[] =>
    ofPrograms.flatMap((find) => programs.flatMap((program) => find(program, declaration, places)));
  const own: readonly StartedProgram[] = programsOf(declaration.launch);
  const direct = [
    ...clientsOf(declaration).flatMap((client) => ofClient.flatMap((find) => find(client, declaration, places))),
    ...ofEntry.flatMap((find) => find(declaration, places)),
    ...pinnedBy(own),
  ];
  const { programs, launchers } = reachOf(declaration, places);
  const further = [
    ...pinnedBy(programs.filter((program) => !own.includes(program))),
    ...programs.flatMap((program) => taskScript(program, declaration, places)),
    ...[...programs, ...launchers].flatMap((program) => commandEnvFiles(program, declaration, places)),
    ...importedBy(programs, declaration, places),
  ];

  // Two open folders of one repository reach the same files.
  const found = new Map<string, Pin>();
  const add = (pinned: PinnedFile, since?: number): void => {
    if (pinned.values.length === 0) return;
    for (const pin of places.once(pinned, () => pinsIn(pinned, places)))
      kept(found, `${pin.file} ${pin.digest}`, () => (since ? { ...pin, since } : pin));
  };
  for (const pinned of direct) add(pinned);
  for (const pinned of further) add(pinned, pinsVersion);
  const items = [...found.values()];
  const consulted = direct.concat(further).map(({ file }) => file);
  return { items, consulted, digest: digestOfPins(items), reachesFurther: further.length > 0 };
}
