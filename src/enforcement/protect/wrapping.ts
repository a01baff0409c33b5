import { pathsMeantBy } from '../../approval/pins/working-folders';
import { redactText } from '../../audit/secrets';
import { messageOf, UserError } from '../../base/errors';
import { canonicalPath } from '../../base/files';
import { canonicalJson, isArray, isObject, type Json, type JsonObject, type JsonPath } from '../../base/json';
import type { Machine } from '../../base/machine';
import { visible } from '../../base/visible';
import { overridePlace } from '../../discovery/clients/claude-code/files';
import type { Declaration } from '../../discovery/model';
import type { Places } from '../../discovery/places';
import { overrideEntry, unwrapEntry, wrapEntry } from '../../discovery/wrapper';
import { installLauncher } from '../../protection/installation';
import { isWithin } from '../../protection/sandbox/paths';
import { editConfig, undoEdit, type Undo } from '../config-edit';
import { ConfigDraft } from '../config-edit/draft';
import { isRewritable, loaderVariableOf, routeOf } from './coverage';
import { filled, withGaps } from './gaps';
import { editsInForce, idsWithJournal, readJournal, writeJournal, type Wrapping } from './journal';

export const keepUncommitted = 'Do not commit that edit: it names a path in your home.';

/**
 * Makes the server's other clients start it through the launcher, where they can be made to. Only with `editsConfig`
 * is a file of a repository or of VS Code touched. Returns the file edited.
 */
export function wrap(declaration: Declaration, places: Places, editsConfig = false): string | undefined {
  const { machine } = places;
  const route = editsConfig ? 'entry' : routeOf(declaration);
  if (route === undefined || (route === 'override' && declaration.wrapped)) return undefined;
  const obstacle = route === 'entry' ? whyNotInPlace(declaration, places) : undefined;
  if (obstacle !== undefined) throw new UserError(obstacle);
  // The journal would hold the name, as part of the entry's path.
  if (redactText(declaration.name) !== declaration.name)
    throw new UserError("The server's name looks like a secret, which is never stored. Rename it first.");
  installLauncher(machine);
  const wrapping = route === 'entry' ? wrapInPlace(declaration, machine) : addOverride(declaration, places);
  if (wrapping.undo.steps.length === 0) return undefined;
  writeJournal(machine, declaration.id, [...editsInForce(machine, declaration), wrapping]);
  return wrapping.undo.file;
}

/** Restores the entry. A wrapped entry holds all that this takes; the journal only makes it exact to the byte. */
export function unwrap(declaration: Declaration, places: Places): void {
  const { id, file, path, wrapped, scope } = declaration;
  const { machine } = places;
  undoJournal(machine, id);
  if (wrapped && scope !== 'workspace') editConfig({ file }, (draft) => restoreEntry(draft, path, machine));
  if (routeOf(declaration) === 'override') {
    const override = overridePlace(declaration, places);
    editConfig({ file: override.file }, (draft) => removeOverride(draft, override.path, machine, id));
  }
}

/** Restores every entry that we wrapped, in any project. One that fails does not stop the others, and is thrown last. */
export function unwrapAll(machine: Machine): void {
  const failures = idsWithJournal(machine).flatMap((id) => {
    try {
      undoJournal(machine, id);
      return [];
    } catch (error) {
      return [messageOf(error)];
    }
  });
  if (failures.length > 0) throw new UserError(failures.join('\n'));
}

function whyNotInPlace(declaration: Declaration, places: Places): string | undefined {
  const { file, folder, launch, scope, wrapped } = declaration;
  if (!wrapped && !isRewritable(declaration))
    return `${visible(file)} is a plugin's, an agent's or an administrator's, and is not edited.`;
  const loader = loaderVariableOf(declaration);
  if (loader !== undefined)
    return `The entry sets ${visible(loader)}, which would load code into the launcher, outside the sandbox.`;
  const isOutside = (cwd: string): boolean => !isWithin(canonicalPath(cwd), folder ?? '');
  return scope === 'workspace' && pathsMeantBy(launch.cwd ?? '.', declaration, places).some(isOutside)
    ? 'Its "cwd" is outside the project, where the launcher would not find the entry.'
    : undefined;
}

function wrapInPlace({ id, file, path, name, launch }: Declaration, machine: Machine): Wrapping {
  let wrapped: JsonObject | undefined;
  const undo = editConfig({ file }, (draft) => {
    const written = draft.get(path);
    wrapped = isObject(written) ? wrapEntry(machine, id, written) : undefined;
    if (!isObject(written) || !wrapped)
      throw new UserError(`The entry of "${visible(name)}" is written in a form that cannot be wrapped.`);
    if (launch.transport === 'stdio' || unwrapEntry(machine, written)) {
      reshape(draft, path, wrapped);
      return;
    }
    if (canReplace(draft, path, wrapped, machine)) draft.set(path, wrapped);
    else reshape(draft, path, wrapped);
  });
  return withGaps({ kind: 'entry', path, undo }, wrapped, machine);
}

/** Replacing the whole entry can be undone exactly, but is refused if that would mean storing a secret. */
function canReplace({ file, text }: ConfigDraft, path: JsonPath, wrapped: JsonObject, machine: Machine): boolean {
  return succeeds(() => {
    const rehearsal = new ConfigDraft(file, text);
    rehearsal.set(path, wrapped);
    const undo = { file, steps: rehearsal.steps, created: [] };
    rehearsal.takeBack(filled(withGaps({ kind: 'entry', path, undo }, wrapped, machine), wrapped).steps);
    return rehearsal.text === text;
  });
}

function addOverride(declaration: Declaration, places: Places): Wrapping {
  const { file, path } = overridePlace(declaration, places);
  const override = overrideEntry(places.machine, declaration.id);
  const undo = editConfig({ file }, (draft) => {
    if (draft.get(path) === undefined) draft.set(path, override);
    else if (!isSame(draft.get(path), override)) {
      throw new UserError(
        `${visible(file)} already has a "${visible(declaration.name)}" for this project. Claude Code starts that one.`,
      );
    }
  });
  return { kind: 'override', path, undo };
}

function undoJournal(machine: Machine, id: string): void {
  for (const wrapping of readJournal(machine, id).toReversed()) {
    const { kind, path, undo } = wrapping;
    if (kind === 'override') undoEdit(undo);
    else editConfig(undo, (draft) => restoreEntry(draft, path, machine, filled(wrapping, draft.get(path))));
  }
  writeJournal(machine, id, []);
}

function restoreEntry(draft: ConfigDraft, path: JsonPath, machine: Machine, undo?: Undo): void {
  const written = draft.get(path);
  const real = isObject(written) ? unwrapEntry(machine, written)?.entry : undefined;
  if (!real) return;
  // The journal is believed only if it leads to what the entry itself says, edits of the user's included.
  const rehearsal = new ConfigDraft(draft.file, draft.text);
  const withArgs = (entry: Json | undefined): Json | undefined => (isObject(entry) ? { args: [], ...entry } : entry);
  const isExact =
    undo && succeeds(() => rehearsal.takeBack(undo.steps)) && isSame(withArgs(rehearsal.get(path)), withArgs(real));
  if (isExact) draft.takeBack(undo.steps);
  else reshape(draft, path, real);
}

function removeOverride(draft: ConfigDraft, path: JsonPath, machine: Machine, id: string): void {
  if (isSame(draft.get(path), overrideEntry(machine, id))) draft.remove(path.slice(0, -1), path.slice(-1));
}

/** Turns the value at `path` into `wanted` with the smallest edits, which keeps the comments inside it. */
function reshape(draft: ConfigDraft, path: JsonPath, wanted: Json): void {
  const current = draft.get(path);
  if (isSame(current, wanted)) return;
  if (isObject(current) && isObject(wanted)) {
    for (const [key, value] of Object.entries(wanted)) if (value !== undefined) reshape(draft, [...path, key], value);
    draft.remove(
      path,
      Object.keys(current).filter((key) => wanted[key] === undefined),
    );
  } else if (isArray(current) && isArray(wanted)) {
    let shared = 0;
    while (shared < Math.min(current.length, wanted.length) && isSame(current.at(-1 - shared), wanted.at(-1 - shared)))
      shared++;
    draft.remove(path, [...current.keys()].slice(0, current.length - shared));
    draft.insert(path, wanted.slice(0, wanted.length - shared), 0);
  } else draft.set(path, wanted);
}

function isSame(first: Json | undefined, second: Json | undefined): boolean {
  return canonicalJson([first ?? null]) === canonicalJson([second ?? null]);
}

function succeeds(attempt: () => unknown): boolean {
  try {
    return attempt() !== false;
  } catch {
    return false;
  }
}
