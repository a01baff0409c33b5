import { visible } from '../../base/visible';
import { harmlessLaunch } from '../../launch/harmless';
import { redactText } from '../../launch/secrets';
import { findingsOf, type Group } from '../../presentation/groups';
import { findingView, locationOf, sourceOf } from '../../presentation/sources';
import { needsDecision } from '../../scan/server';
import { listingOf, type Presenter } from './presenter';
import type { ListPage, Row } from './views';

const maxLaunchLength = 300;

export function listPage(presenter: Presenter): ListPage {
  const { snapshot, groups, pending, contributions, labelOf } = presenter;
  const { machine, searched } = snapshot.discovery;
  return {
    kind: 'list',
    rows: [...pending, ...groups.filter(([server]) => !needsDecision(server))].map((group) => rowOf(group, presenter)),
    problems: snapshot.problems.map((problem) => ({
      location: locationOf(problem, labelOf),
      message: visible(redactText(problem.message)),
    })),
    findings: snapshot.findings.map((finding) => findingView(finding, labelOf)),
    machine: visible(machine.name),
    searched: searched.map(labelOf),
    needsSetup: (contributions.setup?.choices().length ?? 0) > 0,
  };
}

function rowOf(group: Group, presenter: Presenter): Row {
  const [{ declaration, verdict }] = group;
  const [worst] = findingsOf(group, ({ findings }) => findings);
  const ways = new Map(presenter.enforcementOf(group).map(({ how, blocks }) => [`${how} ${blocks}`, { how, blocks }]));
  return {
    ...listingOf(group),
    name: visible(declaration.name),
    status: verdict.status,
    sources: group.map((server) => sourceOf(server, presenter.labelOf)),
    launch: harmlessLaunch(declaration.launch).join(' ').slice(0, maxLaunchLength),
    worst: worst && { severity: worst.severity, message: visible(worst.message) },
    enforcement: [...ways.values()],
  };
}
