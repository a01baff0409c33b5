// A `git checkout`, or a client that saves its own config, can put back an entry that we rewrote.
import type { Survey } from '../../approval/survey';
import { redactText } from '../../audit/secrets';
import { messageOf } from '../../base/errors';
import type { Machine } from '../../base/machine';
import type { Declaration } from '../../discovery/model';
import type { Places } from '../../discovery/places';
import { coverageOf, overridingClient, routeOf } from './coverage';
import { editsInForce, idsWithJournal, readJournal, writeJournal } from './journal';
import { wrap } from './wrapping';

/** A protected server whose entry was found not to go through the launcher any more. */
export interface Lapse {
  readonly declaration: Declaration;
  readonly places: Places;
  readonly isMended?: true;
  /** Why it could not be rewritten. */
  readonly fault?: string;
}

/** `look` is called only if some entry was ever rewritten. */
export function findLapses(machine: Machine, look: () => Survey): Lapse[] {
  const ids = new Set(idsWithJournal(machine));
  if (ids.size === 0) return [];
  const survey = look();
  return survey.declarations
    .filter(
      ({ id, wrapped }) => ids.has(id) && !wrapped && readJournal(machine, id).some(({ kind }) => kind === 'entry'),
    )
    .filter((declaration) => coverageOf(declaration).uncovered.length > 0)
    .map((declaration) => survey.assess(declaration))
    .filter(({ verdict, record }) => verdict.status === 'approved' && record?.protection)
    .map(({ declaration }) => ({ declaration, places: survey.places }));
}

/** Rewrites a user's own entry again. A repository's file and `~/.claude.json` are never written unasked. */
export function mendUnasked(lapse: Lapse): Lapse {
  const { declaration, places } = lapse;
  if (routeOf(declaration) !== 'entry' || overridingClient(declaration)) return lapse;
  try {
    wrap(declaration, places);
    return { ...lapse, isMended: true };
  } catch (error) {
    return { ...lapse, fault: messageOf(error) };
  }
}

/** The user is content with the entry as it is. */
export function acceptLapse(machine: Machine, declaration: Declaration): void {
  writeJournal(machine, declaration.id, editsInForce(machine, declaration));
}

/** `show` makes untrusted text fit for where the sentence goes. */
export function describeLapse({ declaration, isMended, fault }: Lapse, show: (text: string) => string): string {
  const [name, file] = [show(redactText(declaration.name)), show(declaration.file)];
  if (isMended) return `"${name}" had lost its protection in ${file}, and has it again. Restart it if it is running.`;
  const clients = coverageOf(declaration).uncovered.join(', ');
  const cause = fault === undefined ? '' : ` ${show(redactText(fault))}`;
  return `"${name}" is no longer protected in ${clients}: its entry in ${file} does not go through the launcher.${cause}`;
}
