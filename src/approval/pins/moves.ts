import { kept } from '../../base/collections';
import type { Provenance } from '../provenance/model';
import { consultedAmong, type Pin, type PinKind, type Pins, type StoredPin } from './pin';

export interface PinMove {
  readonly kind: PinKind;
  readonly name: string;
  readonly file: string;
  readonly before?: StoredPin;
  readonly after?: Pin;
  /** Whether the move holds the server for review. */
  readonly held: boolean;
  /** For a script, where its change came from. */
  readonly provenance?: Provenance;
}

/** The gate compares the same lists at every launch, and they can hold hundreds of imports. */
const compared = new WeakMap<Pins, WeakMap<readonly StoredPin[], readonly PinMove[]>>();

/** Every move of a script counts as held here. */
export function movesOf(approved: readonly StoredPin[], pins: Pins): readonly PinMove[] {
  const known = kept(compared, pins, () => new WeakMap());
  return kept(known, approved, () => compare(consultedAmong(approved, pins), pins.items));
}

function compare(approved: readonly StoredPin[], present: readonly Pin[]): PinMove[] {
  const wasSandboxed = approved.some(({ kind }) => kind === 'client-sandbox');
  const move = ({ kind, name, file }: StoredPin, before?: StoredPin, after?: Pin): PinMove => {
    const widens = after ? !after.restricts : before?.restricts === true;
    return { kind, name, file, before, after, held: kind !== 'client-sandbox' || (wasSandboxed && widens) };
  };

  const gone = new Map(without(approved, present).map((pin) => [placeOf(pin), pin]));
  const arrived = without(present, approved).map((pin) => {
    const before = gone.get(placeOf(pin));
    gone.delete(placeOf(pin));
    return move(pin, before, pin);
  });
  return [...arrived, ...[...gone.values()].map((pin) => move(pin, pin))];
}

function without<T extends StoredPin>(pins: readonly T[], others: readonly StoredPin[]): T[] {
  const known = new Set(others.map(({ file, digest }) => `${file} ${digest}`));
  return pins.filter(({ file, digest }) => !known.has(`${file} ${digest}`));
}

/** Sandbox rules are items of lists, so one never replaces another. */
function placeOf({ kind, file, name, digest }: StoredPin): string {
  return `${file} ${kind === 'client-sandbox' ? digest : name}`;
}
