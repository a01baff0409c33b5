import { harmlessLaunch } from '../../audit/harmless';
import { redactText } from '../../audit/secrets';
import { visible } from '../../base/visible';
import { findingsOf, pendingOf, shelfOf, type Group } from './groups';
import type { Scene } from './scene';
import type { ListPage, Row } from './views';

const maxLaunchLength = 300;

export function listPage(scene: Scene): ListPage {
  const { snapshot, groups, contributions } = scene;
  const { machine, searched } = snapshot.survey.discovery;
  const settled = groups.filter((group) => shelfOf(group) !== 'pending');
  return {
    kind: 'list',
    rows: [...pendingOf(groups), ...settled].map((group) => rowOf(group, scene)),
    problems: snapshot.problems.map((problem) => ({
      location: scene.locationOf(problem),
      message: visible(redactText(problem.message)),
    })),
    findings: snapshot.findings.map((finding) => scene.findingView(finding)),
    machine: visible(machine.name),
    searched: searched.map((file) => scene.labelOf(file)),
    needsSetup: (contributions.setup?.choices().length ?? 0) > 0,
  };
}

function rowOf(group: Group, scene: Scene): Row {
  const [worst] = findingsOf(group, ({ findings }) => findings);
  const ways = new Map(scene.enforcementOf(group).map(({ how, blocks }) => [`${how} ${blocks}`, { how, blocks }]));
  return {
    ...scene.headingOf(group),
    launch: harmlessLaunch(group[0].declaration.launch).join(' ').slice(0, maxLaunchLength),
    worst: worst && { severity: worst.severity, message: visible(worst.message) },
    enforcement: [...ways.values()],
  };
}
