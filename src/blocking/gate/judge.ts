import type { Declaration, Problem } from '../../config/model';
import type { Places } from '../../config/places';
import { latestSnapshot } from '../../scan/latest';
import type { Scanner } from '../../scan/scanner';
import { isPending, type ScanRequest, type Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import type { Attempt, Host, StdioAttempt } from './attempt';
import { EarlierSnapshots } from './earlier-snapshots';
import { Expected } from './expected';
import { matchesCommand, matchesProcess, requestMatcher } from './match';
import { entryFor, isNearCommand, isNearRequest } from './near';
import { readingsOf } from './rewrites';
import { declareDeparture, declareUnlisted } from './unlisted';

type Servers = readonly [Server, ...Server[]];

export interface Ruling {
  /** `hold` means that the user could still approve it. */
  readonly outcome: 'admit' | 'hold' | 'refuse';
  /** For `admit`, all that match. Otherwise those that stand in the way. */
  readonly servers: Servers;
  /** All that the launch may be. VS Code does not say which of them it means. */
  readonly matches: Servers;
  readonly reason: string;
  /** Set when the launch is of an entry as it was before an edit. */
  readonly isOutdated?: boolean;
  /** The look at the files that it rests on. */
  readonly places: Places;
}

/** Decides whether a launch is what an approved declaration resolves to, from the files as they are right now. */
export class Judge {
  readonly earlier = new EarlierSnapshots();
  private readonly currentSnapshot: () => Snapshot;

  constructor(
    private readonly scanner: Scanner,
    private readonly host: Host,
    /** `readBy` names the clients whose entries this editor starts. */
    private readonly request: () => ScanRequest,
  ) {
    this.currentSnapshot = latestSnapshot(() => scanner, request);
  }

  rule(attempt: Attempt): Ruling {
    const snapshot = this.currentSnapshot();
    this.earlier.note(snapshot);
    const { files, problems } = snapshot.discovery;
    const isExact = this.matcherFor(attempt);
    const matches = this.matching(snapshot, isExact);
    const ruling = rulingOnEntries(matches, snapshot);
    if (ruling) {
      // The editor reads more of a broken file than we do, so a launch that we cannot place may come from there.
      const unread = problems.find((problem) => !files.some(({ file }) => file === problem.file));
      return unread && matches.every((match) => match.hasUnknowns()) ? refusedFor(unread, ruling) : ruling;
    }
    const unplaced = this.ruleOnOutdated(isExact) ?? this.ruleOnUnmatched(attempt, snapshot);
    const mayBeOfBrokenFile = unplaced.outcome === 'hold' || unplaced.isOutdated;
    return mayBeOfBrokenFile && problems[0] ? refusedFor(problems[0], unplaced) : unplaced;
  }

  /** For a process that is already running, of which only the command line is known. */
  withCommand(argv: StdioAttempt['argv']): Server[] {
    const readings = readingsOf({ kind: 'stdio', argv, cwd: '', env: new Map() }, this.scanner.machine, this.host);
    return this.serversThat((expected) => readings.some((reading) => matchesCommand(reading, expected)));
  }

  /** The entries that VS Code starts as soon as it has read them, unless it must ask for an input first. */
  selfStarting(): Server[] {
    return this.serversThat((expected) => expected.startsByItself());
  }

  private serversThat(matches: (expected: Expected) => boolean): Server[] {
    const snapshot = this.currentSnapshot();
    return this.matching(snapshot, matches).map(({ declaration }) => snapshot.assess(declaration));
  }

  private ruleOnOutdated(isExact: (expected: Expected) => boolean): Ruling | undefined {
    for (const snapshot of this.earlier.recent()) {
      const ruling = rulingOnEntries(this.matching(snapshot, isExact), snapshot);
      if (ruling) return { ...ruling, outcome: 'refuse', reason: 'its config has just changed', isOutdated: true };
    }
    return undefined;
  }

  /** A launch that is nearly an entry needs that entry's approval, and then one for the difference. */
  private ruleOnUnmatched(attempt: Attempt, snapshot: Snapshot): Ruling {
    const { machine } = this.scanner;
    const assess = (launch: Declaration): Server =>
      this.scanner.scan({ ...snapshot.request, unlisted: [launch] }).assess(launch);
    const readings = attempt.kind === 'stdio' ? readingsOf(attempt, machine, this.host) : [];
    const near = this.matching(snapshot, (expected) =>
      attempt.kind === 'http'
        ? isNearRequest(attempt, expected)
        : readings.some((reading) => isNearCommand(reading, expected)),
    );
    const ofEntries = rulingOnEntries(near, snapshot);
    if (ofEntries && ofEntries.outcome !== 'admit') return ofEntries;

    const unlisted = assess(declareUnlisted(attempt, machine, this.host));
    const [nearest] = near;
    if (!ofEntries || !nearest) return rulingOn([unlisted], snapshot.places);
    if (unlisted.record) return rulingOn([...ofEntries.servers, unlisted], snapshot.places);
    const launch = attempt.kind === 'http' ? attempt : readings.findLast((one) => one.appliesTo(nearest.declaration));
    const entry = launch ? entryFor(launch, nearest) : unlisted.declaration.entry;
    const departure = assess(declareDeparture(entry, nearest.declaration));
    // VS Code has left a variable as it is written, which is how it was approved.
    const isAsWritten = ofEntries.servers[0].fingerprint === departure.fingerprint;
    return isAsWritten ? ofEntries : rulingOn([...ofEntries.servers, departure], snapshot.places);
  }

  private matcherFor(attempt: Attempt): (expected: Expected) => boolean {
    if (attempt.kind === 'http') return requestMatcher(attempt);
    const readings = readingsOf(attempt, this.scanner.machine, this.host);
    return (expected) => readings.some((reading) => matchesProcess(reading, expected));
  }

  /** At most one for each declaration. */
  private matching({ discovery, places }: Snapshot, matches: (expected: Expected) => boolean): Expected[] {
    const candidates = places.once(Expected, () => {
      const { readBy } = this.request();
      return discovery.declarations
        .filter(({ clients }) => clients.some((client) => readBy?.includes(client)))
        .map((declaration) => Expected.of(declaration, places, this.host));
    });
    // An unreadable env file or setting makes the declaration invalid, and must not stop the others.
    return candidates.flatMap((ways) => ways.find((expected) => places.attempt(() => matches(expected))) ?? []);
  }
}

function rulingOnEntries(matches: readonly Expected[], snapshot: Snapshot): Ruling | undefined {
  const [first, ...others] = matches.map(({ declaration }) => snapshot.assess(declaration));
  return first && rulingOn([first, ...others], snapshot.places);
}

/** A launch that also matches an unapproved declaration is held: we cannot tell which of them the editor means. */
function rulingOn(matches: Servers, places: Places): Ruling {
  const ruling = (outcome: Ruling['outcome'], servers: Servers): Ruling => {
    return { outcome, servers, matches, reason: servers[0].verdict.reason, places };
  };
  const [blocker, ...others] = matches.filter(({ verdict }) => verdict.status !== 'approved');
  if (!blocker) return ruling('admit', matches);
  const final = [blocker, ...others].find((server) => !isPending(server));
  return final ? ruling('refuse', [final]) : ruling('hold', [blocker, ...others]);
}

function refusedFor({ file, line, message }: Problem, ruling: Ruling): Ruling {
  return { ...ruling, outcome: 'refuse', reason: `${file} cannot be read (line ${line}: ${message})` };
}
