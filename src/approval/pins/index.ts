import { clientsOf } from '../../clients';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { programsOf } from '../../launch/unwrap';
import { clientSandbox } from './client-sandbox';
import { configLayer } from './config-layer';
import { clientEnvFiles, envFile } from './env-file';
import { packageRegistry } from './package-registry';
import { packageScript } from './package-script';
import { digestOfPins, pinsIn, type Pin, type PinFinder, type PinnedFile, type Pins } from './pin';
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
  const consulted: string[] = [];
  // Two open folders of one repository reach the same files.
  const found = new Map<string, Pin>();
  const add = (pinned: PinnedFile): void => {
    consulted.push(pinned.file);
    if (pinned.values.length === 0) return;
    for (const pin of places.once(pinned, () => pinsIn(pinned, places))) found.set(`${pin.file} ${pin.digest}`, pin);
  };
  const run = (find: PinFinder): void => find(declaration, places).forEach(add);
  for (const client of clientsOf(declaration))
    ofClient.forEach((find) => find(client, declaration, places).forEach(add));
  ofEntry.forEach(run);
  const programs = programsOf(declaration.launch);
  ofPrograms.forEach((find) => programs.forEach((program) => find(program, declaration, places).forEach(add)));
  const items = found.size === 0 ? [] : [...found.values()];
  return { items, consulted, digest: digestOfPins(items) };
}
