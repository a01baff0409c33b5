import type { ComponentChildren, VNode } from 'preact';
import type { Status } from '../src/approval/decide';
import type { Severity } from '../src/audit/finding';
import type { Card } from '../src/editor/panel/views';
import type { Location, ReviewedEntry } from '../src/presentation/sources';
import { Icon, IconButton, LinkButton } from './controls';
import { go, send } from './host';

export const statuses: Readonly<Record<Status, { label: string; icon: string; tone: string }>> = {
  changed: { label: 'Changed', icon: 'diff-modified', tone: 'warning' },
  new: { label: 'New', icon: 'diff-added', tone: 'info' },
  invalid: { label: 'Invalid', icon: 'error', tone: 'error' },
  approved: { label: 'Approved', icon: 'pass', tone: 'good' },
  denied: { label: 'Denied', icon: 'circle-slash', tone: 'muted' },
};

const severities: Readonly<Record<Severity, { label: string; icon: string; tone: string }>> = {
  critical: { label: 'Critical', icon: 'error', tone: 'error' },
  high: { label: 'High', icon: 'error', tone: 'error' },
  medium: { label: 'Medium', icon: 'warning', tone: 'warning' },
  low: { label: 'Low', icon: 'info', tone: 'muted' },
  info: { label: 'Info', icon: 'info', tone: 'muted' },
};

export function Tags({ card: { status, tags } }: { card: Card }): VNode {
  return (
    <>
      <span class={`tag tag-${statuses[status].tone}`}>{statuses[status].label}</span>
      {tags.map((tag) => (
        <span key={tag} class="tag">
          {tag}
        </span>
      ))}
    </>
  );
}

export function FindingLine({ severity, message }: { severity: Severity; message: string }): VNode {
  const { label, icon, tone } = severities[severity];
  return (
    <span class="with-icon">
      <Icon name={icon} tone={tone} />
      <span>
        <b>{label}:</b> <Text text={message} />
      </span>
    </span>
  );
}

/** Text from a config, with the marks that stand for invisible characters set off. */
export function Text({ text }: { text: string }): VNode {
  const parts = text.split(/(⟨[^⟨⟩]{1,20}⟩)/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <span class="hidden-character">{part}</span> : part))}</>;
}

/** A sentence whose dates do not break at their hyphens. */
export function Dated({ text }: { text: string }): VNode {
  return (
    <span>{text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) => (index % 2 === 1 ? <time>{part}</time> : part))}</span>
  );
}

export function FileLink({ location: { label, file, line } }: { location: Location }): VNode {
  return (
    <LinkButton title={`Open ${label}`} onClick={() => send({ type: 'open', file, line })}>
      {label}
    </LinkButton>
  );
}

export function clientsOf(sources: readonly ReviewedEntry[]): string {
  return [...new Set(sources.flatMap(({ clients }) => clients))].join(', ') || 'No client';
}

export function PageHeader({ children }: { children: ComponentChildren }): VNode {
  return (
    <header class="page-header">
      <IconButton icon="arrow-left" label="All servers" onClick={() => go({ page: 'list' })} />
      <h1 tabIndex={-1}>{children}</h1>
    </header>
  );
}

/** For after a click that takes away its own button. */
export function focusHeading(): void {
  document.querySelector('h1')?.focus({ preventScroll: true });
}
