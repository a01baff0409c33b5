import { diffArrays } from 'diff';
import type { Field, StoredField } from './fields';

/** Added if it has no `before`, removed if it has no `after`. */
export interface FieldChange {
  readonly label: string;
  readonly before?: StoredField;
  readonly after?: Field;
}

// Aligning costs the square of this; beyond it, arguments are compared by position.
const maxAlignedEdits = 200;

export function diffFields(before: readonly StoredField[], after: readonly Field[]): FieldChange[] {
  const isArgument = ({ kind }: StoredField): boolean => kind === 'argument';
  const remaining = new Map(before.filter((field) => !isArgument(field)).map((field) => [field.label, field]));
  const named = after
    .filter((field) => !isArgument(field))
    .flatMap((field) => {
      const previous = remaining.get(field.label);
      remaining.delete(field.label);
      return pair([previous], [field]);
    });
  const isCommand = ({ label }: FieldChange): boolean => /^(transport|command)\b/.test(label);
  return [
    ...named.filter(isCommand),
    ...diffArguments(before.filter(isArgument), after.filter(isArgument)),
    ...named.filter((change) => !isCommand(change)),
    ...pair([...remaining.values()], []),
  ];
}

/** One inserted argument is one change, not a change to all that follow it. */
function diffArguments(before: StoredField[], after: Field[]): FieldChange[] {
  const comparator = (a: StoredField, b: StoredField): boolean => a.digest === b.digest;
  const runs = diffArrays(before, after, { comparator, maxEditLength: maxAlignedEdits });
  if (!runs) return pair(before, after);
  // What is added follows what it replaces.
  return runs.flatMap((run, index) => {
    if (run.added) return pair(runs[index - 1]?.removed ? (runs[index - 1]?.value ?? []) : [], run.value as Field[]);
    return run.removed && !runs[index + 1]?.added ? pair(run.value, []) : [];
  });
}

function pair(before: readonly (StoredField | undefined)[], after: readonly Field[]): FieldChange[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => ({
    label: (after[index] ?? before[index])?.label ?? '',
    before: before[index],
    after: after[index],
  })).filter((change) => change.before?.digest !== change.after?.digest);
}
