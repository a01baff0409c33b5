import { digest } from '../../base/digest';
import { canonicalPath } from '../../base/files';
import { pathsOf, type Machine } from '../../base/machine';
import type { Declaration } from '../../config/model';
import { redactText } from '../../launch/secrets';
import { isAbout, type Candidate } from '../candidate';
import { fieldsOf, storedField } from '../fields';
import { storedPin } from '../pins/pin';
import type { Protection } from '../protection';
import type { Approval } from '../record';
import type { Export, SharedDecision } from './export-file';

/** What an export says of this entry, preferring a decision about its present form. */
export function sharedDecisionOn(
  candidate: Candidate,
  { byNameDigest }: Export,
  machine: Machine,
): SharedDecision | undefined {
  const { declaration } = candidate;
  if (declaration.carrier === 'launch') return undefined;
  const found = byNameDigest
    .get(digest(declaration.name))
    ?.filter(({ place }) => place === placeOf(declaration, machine));
  return found?.find((shared) => isAbout(candidate, shared)) ?? found?.[0];
}

/** The shared approval in the terms of this checkout. */
export function localApproval(
  shared: SharedDecision,
  source: Export,
  candidate: Candidate,
  machine: Machine,
): Approval {
  const { declaration, pins } = candidate;
  const paths = pathsOf(machine);
  return {
    fingerprint: shared.fingerprint,
    approvedAt: source.exportedAt,
    expiresAt: source.expiresAt,
    by: source.approver,
    isShared: true,
    fields: isAbout(candidate, shared) ? fieldsOf(declaration).map(storedField) : [],
    pinsVersion: shared.pinsVersion,
    pins: shared.pins.flatMap((pin) => {
      const same = pins.items.filter(
        ({ kind, name, digest }) => kind === pin.kind && name === pin.name && digest === pin.digest,
      );
      if (same.length > 0) return same.map(storedPin);
      // A pin that is not found here must count as moved, which it does only in a file that was consulted.
      const changed = pins.items.find(
        ({ name, digest }) => name === pin.name && !shared.pins.some((other) => other.digest === digest),
      );
      const file =
        changed?.file ?? pins.consulted.find((path) => paths.basename(path) === pin.file) ?? pins.consulted[0] ?? '';
      return { ...pin, file, redacted: 'the exported value' };
    }),
  };
}

export function localProtection(protection: Protection, declaration: Declaration, machine: Machine): Protection {
  const folders = foldersOf(declaration, machine);
  return withTexts(protection, (text) =>
    folders.reduce((result, [variable, folder]) => result.replaceAll(variable, () => folder), text),
  );
}

export function portableProtection(protection: Protection, declaration: Declaration, machine: Machine): Protection {
  const patterns = foldersOf(declaration, machine).map(
    ([variable, folder]) => [variable, new RegExp(`${folder.replace(/\W/g, '\\$&')}(?![\\w-])`, 'g')] as const,
  );
  // A server may have put a secret into a tool's description. Masked, that tool is withheld until it is reviewed.
  const portable = withTexts(protection, (text) =>
    patterns.reduce((result, [variable, pattern]) => result.replace(pattern, () => variable), redactText(text)),
  );
  // Such as /media/<user>/notes. Leaving a path out only narrows what the server may do.
  const isImpersonal = (path: string): boolean =>
    !path.split(/[\\/]/).includes(pathsOf(machine).basename(machine.home));
  return {
    ...portable,
    readPaths: portable.readPaths.filter(isImpersonal),
    writePaths: portable.writePaths.filter(isImpersonal),
    offer: false,
  };
}

/** The project comes first, since it is usually inside the home. */
function foldersOf({ folder }: Declaration, { home }: Machine): (readonly [string, string])[] {
  const homes = [canonicalPath(home), home].map((path) => ['${userHome}', path] as const);
  return folder === undefined ? homes : [['${workspaceFolder}', folder], ...homes];
}

function withTexts(protection: Protection, change: (text: string) => string): Protection {
  const json = JSON.stringify(protection, (_key, value: unknown) =>
    typeof value === 'string' ? change(value) : value,
  );
  return JSON.parse(json) as Protection;
}

/** A user's own files are elsewhere on each system, so their entries go by scope and name alone. */
export function placeOf({ scope, folder, file, section }: Declaration, machine: Machine): string {
  if (scope !== 'workspace') return scope;
  const paths = pathsOf(machine);
  const route = paths.relative(folder ?? paths.dirname(file), file).split(paths.sep);
  return `${route[0] === '..' ? paths.basename(file) : route.join('/')}#${section}`;
}
