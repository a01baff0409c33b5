import { pathsMeantBy } from '../approval/pins/working-folders';
import { without } from '../base/collections';
import { unlessFailing, UserError } from '../base/errors';
import { canonicalPath, isWithin } from '../base/files';
import { isArray, isObject, isSameJson, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Machine } from '../base/machine';
import { visible } from '../base/visible';
import type { Declaration } from '../config/model';
import type { Places } from '../config/places';
import { overrideEntry, unwrapEntry, wrapEntry } from '../config/wrapper';
import { redactText } from '../launch/secrets';
import { installLauncher } from '../protection/installation';
import { isRewritable, loaderVariableOf, overridingClient } from '../scan/may-start';
import { editConfig, undoEdit, type ConfigDraft, type Undo } from './config';
import { filled, withGaps, type Wrapping } from './gaps';
import type { Ledger } from './ledger';

export const keepUncommitted = 'Do not commit that edit: it names a path in your home.';

/** Rewrites the entry, or shadows it with one of the user's. The ledger is saved first, since a kill may come between. */
export function wrap(
  declaration: Declaration,
  route: Wrapping['kind'],
  places: Places,
  ledger: Ledger,
  save: () => void,
): void {
  const { machine } = places;
  const { id, name, wrapperId } = declaration;
  const obstacle = route === 'entry' ? whyNotInPlace(declaration, places) : undefined;
  if (obstacle !== undefined) throw new UserError(obstacle);
  // The ledger would hold the name, as part of the entry's path.
  if (redactText(name) !== name)
    throw new UserError("The server's name looks like a secret, which is never stored. Rename it first.");
  installLauncher(machine);

  const earlier = (ledger.wrappings[id] ?? []).filter(({ kind }) => kind !== route);
  const { file, path } = placeOf(declaration, route, places);
  const note = (undo: Undo, written: Json | undefined): void => {
    const wrapping = { kind: route, path, undo };
    ledger.wrappings[id] = [...earlier, route === 'entry' ? withGaps(wrapping, written, machine) : wrapping];
    save();
  };
  let written: Json | undefined;
  const undo = editConfig({ file, focus: path }, (draft) => {
    if (route === 'override') addOverride(draft, path, declaration, machine);
    else wrapInPlace(draft, declaration, machine);
    // Taking back the change of an id would leave the wrapper on.
    note({ file, steps: wrapperId === undefined ? draft.steps : [], created: [] }, (written = draft.get(path)));
  });
  if (undo.created.length > 0) note(undo, written);
}

export function placeOf(
  declaration: Declaration,
  route: Wrapping['kind'],
  places: Places,
): Pick<Declaration, 'file' | 'path'> {
  const client = route === 'override' ? overridingClient(declaration) : undefined;
  return client?.overridePlace?.(declaration, places) ?? declaration;
}

/** Takes back the edits for one id. A wrapped entry holds all that this takes; the ledger only makes it exact to the byte. */
export function undoWrapping(id: string, found: readonly Declaration[], machine: Machine, ledger: Ledger): void {
  for (const wrapping of ledger.wrappings[id]?.toReversed() ?? []) {
    const { kind, path } = wrapping;
    const undo = { ...wrapping.undo, focus: path };
    if (kind === 'override') undoEdit(undo);
    else editConfig(undo, (draft) => restoreEntry(draft, path, machine, filled(wrapping, draft.get(path))));
  }
  for (const { file, path } of found) {
    editConfig({ file, focus: path }, (draft) => {
      if (isSameJson(draft.get(path), overrideEntry(machine, id))) draft.remove(path.slice(0, -1), path.slice(-1));
      else restoreEntry(draft, path, machine);
    });
  }
  ledger.wrappings = without(ledger.wrappings, [id]);
  ledger.moved = without(ledger.moved, [id]);
}

function whyNotInPlace(declaration: Declaration, places: Places): string | undefined {
  const { file, folder, launch, scope } = declaration;
  if (!isRewritable(declaration))
    return `${visible(file)} is a plugin's, an agent's or an administrator's, and is not edited.`;
  const loader = loaderVariableOf(declaration);
  if (loader !== undefined)
    return `The entry sets ${visible(loader)}, which would load code into the launcher, outside the sandbox.`;
  const isOutside = (cwd: string): boolean => !isWithin(canonicalPath(cwd), folder ?? '');
  return scope === 'workspace' && pathsMeantBy(launch.cwd ?? '.', declaration, places).some(isOutside)
    ? 'Its "cwd" is outside the project, where the launcher would not find the entry.'
    : undefined;
}

function wrapInPlace(draft: ConfigDraft, { id, path, name, launch }: Declaration, machine: Machine): void {
  const written = draft.get(path);
  const wrapped = isObject(written) ? wrapEntry(machine, id, written) : undefined;
  if (!isObject(written) || !wrapped)
    throw new UserError(`The entry of "${visible(name)}" is written in a form that cannot be wrapped.`);
  const isPlainRemote = launch.transport !== 'stdio' && !unwrapEntry(machine, written);
  if (isPlainRemote && canReplace(draft, path, wrapped, machine)) draft.set(path, wrapped);
  else reshape(draft, path, wrapped);
}

/** Replacing the whole entry can be undone exactly, but is refused if that would mean storing a secret. */
function canReplace(draft: ConfigDraft, path: JsonPath, wrapped: JsonObject, machine: Machine): boolean {
  return succeeds(() => {
    const rehearsal = draft.rehearsal();
    rehearsal.set(path, wrapped);
    const undo = { file: '', steps: rehearsal.steps, created: [] };
    rehearsal.takeBack(filled(withGaps({ kind: 'entry', path, undo }, wrapped, machine), wrapped).steps);
    return rehearsal.text === draft.text;
  });
}

function addOverride(draft: ConfigDraft, path: JsonPath, { id, name }: Declaration, machine: Machine): void {
  if (draft.get(path) !== undefined)
    throw new UserError(
      `You already have a "${visible(name)}" of your own for this project, which starts in its place.`,
    );
  draft.set(path, overrideEntry(machine, id));
}

function restoreEntry(draft: ConfigDraft, path: JsonPath, machine: Machine, undo?: Undo): void {
  const written = draft.get(path);
  const real = isObject(written) ? unwrapEntry(machine, written)?.entry : undefined;
  if (!real) return;
  // The journal is believed only if it leads to what the entry itself says, edits of the user's included.
  const rehearsal = draft.rehearsal();
  const withArgs = (entry: Json | undefined): Json | undefined => (isObject(entry) ? { args: [], ...entry } : entry);
  const isExact =
    undo && succeeds(() => rehearsal.takeBack(undo.steps)) && isSameJson(withArgs(rehearsal.get(path)), withArgs(real));
  if (isExact) draft.takeBack(undo.steps);
  else reshape(draft, path, real);
}

/** Turns the value at `path` into `wanted` with the smallest edits, which keeps the comments inside it. */
function reshape(draft: ConfigDraft, path: JsonPath, wanted: Json): void {
  const current = draft.get(path);
  if (isSameJson(current, wanted)) return;
  if (isObject(current) && isObject(wanted)) {
    for (const [key, value] of Object.entries(wanted)) if (value !== undefined) reshape(draft, [...path, key], value);
    const unwanted = Object.keys(current).filter((key) => wanted[key] === undefined);
    draft.remove(path, unwanted);
  } else if (isArray(current) && isArray(wanted)) {
    let shared = 0;
    while (
      shared < Math.min(current.length, wanted.length) &&
      isSameJson(current.at(-1 - shared), wanted.at(-1 - shared))
    )
      shared++;
    draft.remove(path, [...current.keys()].slice(0, current.length - shared));
    draft.insert(path, wanted.slice(0, wanted.length - shared), 0);
  } else draft.set(path, wanted);
}

function succeeds(attempt: () => unknown): boolean {
  return unlessFailing(false, () => attempt() !== false);
}
