import { isAbout } from '../approval/candidate';
import { diffFields, type FieldChange } from '../approval/diff';
import { fieldsOf } from '../approval/fields';
import { visible } from '../base/visible';
import { mask } from '../launch/secrets';
import type { Server } from '../scan/server';

const token = /^(?:(?:Bearer|Basic|token) )?\w[\w.+/=~-]*$/i;
const onlyMask = new RegExp(`^(?:(?:Bearer|Basic|token) )?${mask}$`, 'i');

/** The labels of the secrets that have a new value, if nothing else about the server has changed. */
export function rotatedSecrets(server: Server): string[] | undefined {
  const { status, baseline, pinMoves, notice } = server.verdict;
  if (status !== 'changed' || !baseline?.fields.length || isAbout(server, baseline)) return undefined;
  if (pinMoves.length > 0 || notice !== undefined) return undefined;
  const changes = diffFields(baseline.fields, fieldsOf(server.declaration));
  return changes.length > 0 && changes.every(isRotation) ? changes.map(({ label }) => visible(label)) : undefined;
}

/** A value that is more than a token, such as a connection string, could also name another host. */
function isRotation({ before, after }: FieldChange): boolean {
  if (!before || !after || (after.kind !== 'env' && after.kind !== 'header')) return false;
  return onlyMask.test(before.redacted) && onlyMask.test(after.shown) && token.test(after.value);
}
