import { groupBy, uniqueBy } from '../../base/collections';
import { unlessFailing } from '../../base/errors';
import { megabyte, readBytes } from '../../base/files';
import type { Places } from '../../config/places';
import { moduleName } from '../pins/imports/modules';
import type { PinMove } from '../pins/moves';
import { storedPin, type Pin, type StoredPin } from '../pins/pin';
import { isAllCode, isContentOf } from '../pins/script';
import { Checkout, withEachLineEnd } from './checkout';
import type { Source } from './lineage';
import { routeTo } from './links';
import type { Provenance, Texts } from './model';

const maxShownBytes = megabyte;
/** Where `main`, `exports`, `paths` and their kin are set. */
const manifestName = /\.json$|pyproject\.toml$/;

type Moved = Pick<PinMove, 'file' | 'before' | 'after'>;

/** What scripts are compared with. */
interface Approved {
  readonly approvedAt: string;
  /** Those of this project. */
  readonly pins: readonly StoredPin[];
}

/** One question to one checkout. */
interface Step {
  readonly move: Moved;
  readonly checkout: Checkout;
  readonly base: string | undefined;
  readonly paths: readonly string[];
}

/** Asks git where each of these changes came from. By file. */
export function provenanceOf(moves: readonly Moved[], approved: Approved, places: Places): Map<string, Provenance> {
  try {
    const hasEdits = moves.some(({ before, after }) => before && after);
    const steps = moves
      .flatMap((move) => stepsFor(move, approved, places))
      .map((step) => (hasEdits ? step : withManifests(step)));
    const sources = new Map<Step, Source[]>();
    for (const group of groupBy(steps, ({ checkout, base }) => `${checkout.root} ${base ?? ''}`).values()) {
      const [{ checkout, base }] = group;
      const found = checkout.sourcesSince(base, [...new Set(group.flatMap(({ paths }) => paths))]);
      for (const step of group) {
        const all = step.paths.flatMap((path) => found.get(path) ?? []);
        sources.set(
          step,
          all.filter((source) => !isApproved(source, step)),
        );
      }
    }
    const explain = (move: Moved): Provenance => {
      const own = steps.filter((step) => step.move === move);
      return provenanceFrom(
        own.flatMap((step) => sources.get(step) ?? []),
        own[0],
      );
    };
    return new Map(moves.map((move) => [move.file, explain(move)]));
  } catch {
    return new Map(moves.map(({ file }) => [file, { from: 'unknown', commits: [] }]));
  }
}

/** The pins as an approval stores them: each script with the commit that is checked out around it. */
export function withCommits(pins: readonly StoredPin[], commitOf: (file: string) => string | undefined): StoredPin[] {
  return pins.map((pin) => ({ ...storedPin(pin), commit: pin.kind === 'script' ? commitOf(pin.file) : undefined }));
}

/** What `ask` says of the checkout that really holds a file. Undefined outside one, and where git fails. */
export function commitAround(
  file: string,
  places: Places,
  ask = (checkout: Checkout): string | undefined => checkout.head(),
): string | undefined {
  const checkout = checkoutOf(file, places);
  return checkout && unlessFailing(undefined, () => ask(checkout));
}

function checkoutOf(file: string, places: Places): Checkout | undefined {
  return places.once(`checkout around ${file}`, () => Checkout.around(routeTo(file, places)[0] ?? file, places));
}

/** Outside a repository there are none, and nothing can have been pulled. */
function stepsFor(move: Moved, { approvedAt, pins }: Approved, places: Places): Step[] {
  return routeTo(move.file, places).flatMap((file, index) => {
    // A link to a folder belongs to the checkout that it lies in.
    const checkout = Checkout.around(index === 0 ? file : places.paths.dirname(file), places);
    if (!checkout) return [];
    const neighbours = move.before ? [move.before, ...pins] : pins;
    const noted = neighbours.find((pin) => pin.commit !== undefined && checkoutOf(pin.file, places) === checkout);
    const base = noted?.commit ?? checkout.headBefore(Date.parse(approvedAt));
    const paths = isAllCode(move.after ?? move.before)
      ? checkout.changedSince(base).filter((path) => moduleName.test(path))
      : [checkout.pathOf(file)];
    return { move, checkout, base, paths };
  });
}

/** With no import edited, only a manifest can have led to a file that was there all along. */
function withManifests(step: Step): Step {
  const { move, checkout, base, paths } = step;
  if (move.before || isAllCode(move.after) || !paths.some((path) => checkout.blobAt(base, path) !== '')) return step;
  return { ...step, paths: [...paths, ...checkout.changedSince(base).filter((path) => manifestName.test(path))] };
}

/** A shared approval names no commit, so its content is recognised wherever it turns up. */
function isApproved({ blob }: Source, { move: { before }, checkout }: Step): boolean {
  return before !== undefined && checkout.passes(blob, before.digest, (content) => isVersionOf(before, content));
}

function isVersionOf(pin: StoredPin, content: Buffer): boolean {
  return withEachLineEnd(content).some((spelling) => isContentOf(pin, spelling));
}

function provenanceFrom(sources: readonly Source[], step: Step | undefined): Provenance {
  const commits = sources
    .flatMap(({ commit }) => commit ?? [])
    .map(({ hash, author, time, subject }) => ({ hash, author, time, subject }));
  let read: { texts?: Texts } | undefined;
  return {
    from: sources.length > 0 ? 'elsewhere' : 'here',
    commits: uniqueBy(commits, ({ hash }) => hash),
    base: step?.base,
    texts: step && (() => (read ??= { texts: unlessFailing(undefined, () => textsOf(step)) }).texts),
  };
}

function textsOf({ move: { file, before, after }, checkout, base, paths: [path] }: Step): Texts | undefined {
  if (path === undefined || isAllCode(after ?? before)) return undefined;
  const earlier = before ? checkout.content(checkout.blobAt(base, path)) : Buffer.alloc(0);
  const present = after ? presentContent(file, after) : Buffer.alloc(0);
  if (!present || [earlier, present].some((content) => content.length > maxShownBytes || content.includes(0)))
    return undefined;
  const isFromApproved = !before || isVersionOf(before, earlier);
  return { before: earlier.toString(), after: present.toString(), isFromApproved };
}

/** What is shown must be what an approval would pin. */
function presentContent(file: string, pin: Pin): Buffer | undefined {
  const content = readBytes(file, maxShownBytes);
  return content && isContentOf(pin, content) ? content : undefined;
}
