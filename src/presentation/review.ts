import { isAbout } from '../approval/candidate';
import type { Status } from '../approval/decide';
import { diffFields } from '../approval/diff';
import { fieldsOf, type Field } from '../approval/fields';
import { canonicalPath } from '../base/files';
import { counted, dayOf, visible, visibleArgument } from '../base/visible';
import type { Places } from '../config/places';
import type { Precedent, Precedents } from '../decisions/reuse';
import { mask } from '../launch/secrets';
import type { Server } from '../scan/server';
import { findingsOf, type Group } from './groups';
import { lockSentence } from './locking';
import { scriptChangesOf, type ScriptChange } from './script-changes';
import { findingView, sourceOf, type FileLabel, type FindingView, type ReviewedEntry } from './sources';

/** All that the user must see before approving. The terminal, the dialog and the panel draw it. Its text is safe to show. */
export interface Review {
  readonly name: string;
  readonly status: Status;
  readonly sources: readonly ReviewedEntry[];
  readonly command?: readonly string[];
  readonly fields: readonly { readonly label: string; readonly value: string }[];
  readonly secrets?: 'masked' | 'revealed';
  /** Sentences on the approval that `changes` start from. */
  readonly since: string;
  readonly changes: readonly Change[];
  readonly findings: readonly FindingView[];
  /** The links among its files, and a decision on the same entry in another folder. */
  readonly remarks: readonly string[];
  readonly consequence: string;
  /** Whether the code that it downloads is locked. */
  readonly locking?: string;
  readonly warning?: string;
  readonly can: { readonly approve: boolean; readonly keepBoth: boolean; readonly deny: readonly DenialScope[] };
}

export type DenialScope = 'change' | 'server';

/** A field has values, where a script has commits and a diff. */
export interface Change extends ScriptChange {
  readonly before?: string;
  readonly after?: string;
}

interface ReviewOptions {
  readonly precedents?: Precedents;
  readonly labelOf?: FileLabel;
  /** Show the secrets in the URL, env and headers too. */
  readonly reveal?: boolean;
  /** Name only the clients that are installed on this machine. */
  readonly installedIn?: Places;
}

export function reviewOf(
  group: Group,
  { precedents, labelOf = visible, reveal, installedIn }: ReviewOptions = {},
): Review {
  const [server] = group;
  const { declaration, verdict } = server;
  const { command, args } = declaration.launch;
  const declared = fieldsOf(declaration);
  const fields = reveal ? declared.map((field) => ({ ...field, shown: field.value })) : declared;
  const remarks = group.flatMap((member) => remarksOn(member, labelOf, precedents?.get(member.declaration.id)));
  return {
    name: visible(declaration.name),
    status: verdict.status,
    sources: group.map((member) => sourceOf(member, labelOf, installedIn)),
    command: command === undefined ? undefined : [command, ...args].map(visibleArgument),
    fields: besideCommand(server, fields),
    secrets: declared.some(({ shown, value }) => shown !== value) ? (reveal ? 'revealed' : 'masked') : undefined,
    since: sinceOf(server),
    changes: changesOf(server, fields, labelOf),
    findings: findingsOf(group, ({ findings }) => findings).map((finding) => findingView(finding, labelOf)),
    remarks: [...new Set(remarks)],
    consequence:
      command === undefined
        ? 'This server receives whatever the agent sends to its tools, and any headers shown.'
        : 'This server runs code on this machine with your rights.',
    locking: server.locking && lockSentence(server.locking, verdict.status === 'approved'),
    warning: verdict.notice && visible(verdict.notice),
    can: choicesFor(server),
  };
}

/** The offer to make the same decisions as in another folder, and the groups that it is for. */
export function reuseOffer(
  groups: readonly Group[],
  precedents: Precedents,
  labelOf: FileLabel = visible,
): { known: Group[]; text: string } | undefined {
  const known = groups.filter((group) => group.some(({ declaration }) => precedents.has(declaration.id)));
  const all = [...precedents.values()];
  if (!all[0]) return undefined;
  const text = `You already decided on ${counted(known.length, 'identical server')} in ${labelOf(all[0].file)}. A relative path may be another program here.`;
  return { known, text: text + whatComesAlong(all) };
}

function whatComesAlong(precedents: readonly Precedent[]): string {
  const parts = [
    precedents.some(({ settings }) => settings?.holdScripts) && 'the hold on changed scripts',
    precedents.some(({ settings }) => settings?.trustRepository) && "the trust in the repository's code",
    precedents.some(({ settings }) => settings?.protection) && 'the protection, with its paths moved to this folder',
  ].filter(Boolean);
  return parts.length > 0 ? ` An approval here takes over ${parts.join(' and ')}.` : '';
}

function besideCommand({ declaration: { launch }, pins }: Server, fields: readonly Field[]): Review['fields'] {
  const rest = fields.filter(({ kind }) => launch.command === undefined || (kind !== 'command' && kind !== 'argument'));
  return [
    ...rest.filter(({ kind }) => kind === 'url'),
    ...rest.filter(({ kind }) => kind !== 'url'),
    ...pins.items.filter(({ kind }) => kind !== 'script').map(({ name, shown }) => ({ label: name, shown })),
  ].map(({ label, shown }) => ({ label: visible(label), value: valueText(shown) }));
}

/** A value beside its label needs quotes only where its ends would not show, or it could pass for our own marks. */
function valueText(value: string): string {
  return /^$|^["\s]|\s$|[→⟨⟩]/.test(value) ? visibleArgument(value) : visible(value);
}

function sinceOf({ verdict: { baseline, formerlyApprovedAt } }: Server): string {
  if (!baseline) return '';
  const former = formerlyApprovedAt && ` You approved this version on ${dayOf(formerlyApprovedAt)}, and then another.`;
  return `Changed since ${baseline.isShared ? 'a shared' : 'your'} approval of ${dayOf(baseline.approvedAt)}.${former ?? ''}`;
}

function changesOf(server: Server, fields: readonly Field[], labelOf: FileLabel): Change[] {
  const { baseline, pinMoves } = server.verdict;
  // A shared approval of another version does not say what that version was.
  const edits = baseline?.fields.length && !isAbout(server, baseline) ? diffFields(baseline.fields, fields) : [];
  return [
    ...edits.map(({ label, before, after }) => changeOf(label, before?.redacted, after?.shown)),
    ...pinMoves
      .filter(({ kind }) => kind !== 'script')
      .map(({ name, before, after }) => changeOf(name, before?.redacted, after?.shown)),
    ...scriptChangesOf(server, labelOf),
  ];
}

function changeOf(name: string, was: string | undefined, now: string | undefined): Change {
  const label = visible(name);
  if (was === now) return { label, note: 'It has another value.' };
  const [before, after] = [was, now].map((value) => (value === undefined ? undefined : valueText(value)));
  return {
    label,
    before,
    after,
    note: was?.includes(mask) ? 'The masked part of the earlier value was not stored.' : undefined,
  };
}

function remarksOn({ declaration, inherited }: Server, labelOf: FileLabel, precedent: Precedent | undefined): string[] {
  const { file, carrier, clients } = declaration.departsFrom ?? declaration;
  if (carrier === 'launch') return ['No config file declares it. It may come from a plugin or another extension.'];
  const target = canonicalPath(file);
  return [
    target !== file && `${labelOf(file)} is a link to ${visible(target)}.`,
    inherited && `The earlier decision is from the worktree ${visible(inherited.worktree)}.`,
    clients.length === 0 && 'No client reads an entry in this place.',
    precedent &&
      `You ${precedent.decision} the same entry in ${labelOf(precedent.file)}.${whatComesAlong([precedent])}`,
  ].filter((remark) => typeof remark === 'string');
}

function choicesFor(server: Server): Review['can'] {
  const { status, cause, baseline, pinMoves } = server.verdict;
  if (status === 'invalid' || cause.code === 'denied-by-administrator' || server.declaration.elsewhere !== undefined)
    return { approve: false, keepBoth: false, deny: [] };
  return {
    // Approving again takes note of a script that has changed.
    approve: status !== 'approved' || pinMoves.length > 0,
    keepBoth: baseline !== undefined && !isAbout(server, baseline),
    deny: status === 'changed' ? ['change', 'server'] : server.record?.deniedAt === undefined ? ['server'] : [],
  };
}
