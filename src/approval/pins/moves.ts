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

export function movesOf(
  approvedPins: readonly StoredPin[],
  pins: Pins,
  judgeScript: (file: string) => Pick<PinMove, 'held' | 'provenance'>,
): PinMove[] {
  const approved = consultedAmong(approvedPins, pins);
  const wasSandboxed = approved.some(({ kind }) => kind === 'client-sandbox');
  const move = ({ kind, name, file }: StoredPin, before?: StoredPin, after?: Pin): PinMove => {
    const widens = after ? !after.restricts : before?.restricts === true;
    const held = kind !== 'client-sandbox' || (wasSandboxed && widens);
    return { kind, name, file, before, after, ...(kind === 'script' ? judgeScript(file) : { held }) };
  };

  const gone = new Map(without(approved, pins.items).map((pin) => [placeOf(pin), pin]));
  const arrived = without(pins.items, approved).map((pin) => {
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
