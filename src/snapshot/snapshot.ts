import { sift, type SiftedFindings } from '../approval/dismissals';
import { problemsOf, type Assessment, type Survey, type Surveyor } from '../approval/survey';
import { audit, auditServer } from '../audit/audit';
import type { Finding } from '../audit/finding';
import type { Discovery, Problem } from '../discovery/model';

export type Server = Assessment & SiftedFindings;

/** Everything that views and reports show, as of one moment. */
export interface Snapshot {
  readonly survey: Survey;
  readonly servers: readonly Server[];
  /** Those that belong to no one server. */
  readonly findings: readonly Finding[];
  readonly problems: readonly Problem[];
}

export interface SnapshotEvents {
  onDidChange(listener: (snapshot: Snapshot | undefined) => void): { dispose(): void };
}

export function takeSnapshot(survey: Survey): Snapshot {
  const { byServer, general } = audit(withUnlisted(survey));
  const servers = survey.assessAll().map((server) => withFindings(server, byServer.get(server.declaration.id) ?? []));
  return { survey, servers, findings: general, problems: problemsOf(survey, servers) };
}

/** The server as it is now; undefined if its entry is gone. */
export function lookAgain({ request, declaration: { id } }: Assessment, surveyor: Surveyor): Server | undefined {
  const survey = surveyor.survey(request);
  const declaration = survey.declarations.find((candidate) => candidate.id === id);
  return declaration && withFindings(survey.assess(declaration), auditServer(declaration, withUnlisted(survey)));
}

function withUnlisted({ discovery, declarations }: Survey): Discovery {
  return { ...discovery, declarations };
}

function withFindings(server: Assessment, audited: readonly Finding[]): Server {
  return { ...server, ...sift(server, audited) };
}
