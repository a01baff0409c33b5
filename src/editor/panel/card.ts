import { diffFields } from '../../approval/diff';
import { fieldsOf, type Field } from '../../approval/fields';
import { consequenceOf, dayOf } from '../../approval/prompt';
import type { Approval } from '../../approval/record';
import type { Precedent } from '../../approval/reuse';
import { mask } from '../../audit/secrets';
import { canonicalPath } from '../../base/files';
import { visible, visibleArgument } from '../../base/visible';
import type { Server } from '../../snapshot/snapshot';
import { newChatNote } from '../agent-host/new-chat';
import { findingsOf, versionOfGroup, type Group } from './groups';
import { highlight } from './highlight';
import type { Scene } from './scene';
import type { Card, Change, FieldView } from './views';

export interface CardOptions {
  /** The versions whose secrets the user asked to see. No other secret leaves the extension. */
  readonly revealed: ReadonlySet<string>;
  readonly precedents: ReadonlyMap<string, Precedent>;
}

export function cardOf(group: Group, scene: Scene, { revealed, precedents }: CardOptions): Card {
  const [server] = group;
  const { declaration, verdict } = server;
  const { command, args } = declaration.launch;
  const version = versionOfGroup(group);
  const declared = fieldsOf(declaration);
  const fields = revealed.has(version) ? declared.map((field) => ({ ...field, shown: field.value })) : declared;
  const hasSecrets = declared.some(({ shown, value }) => shown !== value);
  return {
    ...scene.headingOf(group),
    version,
    command: command === undefined ? undefined : [command, ...args].map(visibleArgument),
    fields: fieldViews(server, fields),
    secrets: hasSecrets ? (revealed.has(version) ? 'revealed' : 'masked') : undefined,
    baseline: verdict.baseline && approvalName(verdict.baseline),
    formerlyApprovedOn: verdict.formerlyApprovedAt && dayOf(verdict.formerlyApprovedAt),
    changes: changesOf(server, fields, scene),
    findings: findingsOf(group, ({ findings }) => findings).map((finding) => scene.findingView(finding)),
    remarks: [...new Set(group.flatMap((member) => remarksOn(member, scene, precedents.get(member.declaration.id))))],
    consequence: consequenceOf(server),
    warning: verdict.notice && visible(verdict.notice),
    can: choicesFor(server),
  };
}

function approvalName({ isShared, approvedAt }: Approval): string {
  return `${isShared ? 'a shared' : 'your'} approval of ${dayOf(approvedAt)}`;
}

function fieldViews({ declaration: { launch }, pins }: Server, fields: readonly Field[]): FieldView[] {
  const rest = fields.filter(({ kind }) => launch.command === undefined || (kind !== 'command' && kind !== 'argument'));
  return [
    ...rest.filter(({ kind }) => kind === 'url'),
    ...rest.filter(({ kind }) => kind !== 'url'),
    ...pins.items.filter(({ kind }) => kind !== 'script').map(({ name, shown }) => ({ label: name, shown })),
  ].map(({ label, shown }) => ({ label: visible(label), value: valueText(shown) }));
}

/** A value on a line of its own needs quotes only where its ends would not show. */
function valueText(value: string): string {
  return value === '' || value !== value.trim() || value.startsWith('"') ? visibleArgument(value) : visible(value);
}

function changesOf({ verdict: { baseline, pinMoves } }: Server, fields: readonly Field[], scene: Scene): Change[] {
  if (!baseline) return [];
  return [
    // A shared approval of another version does not say what that version was.
    ...(baseline.fields.length > 0 ? diffFields(baseline.fields, fields) : []).map(({ label, before, after }) =>
      changeOf(label, before?.redacted, after?.shown),
    ),
    ...pinMoves.map(({ kind, name, before, after }) =>
      kind === 'script'
        ? {
            label: scene.labelOf((after ?? before)?.file ?? name),
            note: after ? 'The content of this script changed.' : 'This script is gone.',
          }
        : changeOf(name, before?.redacted, after?.shown),
    ),
  ];
}

function changeOf(name: string, before: string | undefined, after: string | undefined): Change {
  const label = visible(name);
  if (before === undefined) return { label, after: [{ text: valueText(after ?? ''), kind: 'same' }] };
  const note = before.includes(mask)
    ? 'The masked part of the earlier value was not stored, as it may be a secret.'
    : undefined;
  if (after === undefined) return { label, note, before: [{ text: valueText(before), kind: 'same' }] };
  if (before === after) return { label, note: 'It has another value.' };
  return { label, note, ...highlight(valueText(before), valueText(after)) };
}

function remarksOn({ declaration, verdict }: Server, scene: Scene, precedent: Precedent | undefined): string[] {
  const { file, carrier, clients } = declaration.departsFrom ?? declaration;
  if (carrier === 'launch') return ['No config file declares it. It may come from a plugin or another extension.'];
  const target = canonicalPath(file);
  return [
    target !== file && `${scene.labelOf(file)} is a link to ${visible(target)}.`,
    clients.length === 0 && 'No client reads an entry in this place.',
    verdict.status !== 'approved' && newChatNote(declaration),
    precedent && `You ${precedent.decision} the same entry in ${scene.labelOf(precedent.file)}.`,
  ].filter((remark) => typeof remark === 'string');
}

function choicesFor({ declaration, verdict, fingerprint, record }: Server): Card['can'] {
  const { status, baseline, pinMoves, isDeniedByAdministrator } = verdict;
  if (status === 'invalid' || isDeniedByAdministrator || declaration.elsewhere !== undefined)
    return { approve: false, keepBoth: false, deny: [] };
  return {
    // Approving again takes note of a script that has changed.
    approve: status !== 'approved' || pinMoves.length > 0,
    keepBoth: status !== 'approved' && baseline !== undefined && baseline.fingerprint !== fingerprint,
    deny: status === 'changed' ? ['change', 'server'] : record?.deniedAt === undefined ? ['server'] : [],
  };
}
