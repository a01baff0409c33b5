import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../src/base/visible';
import type { ListPage, Row, Shelf, View } from '../../src/editor/panel/views';
import { Findings } from '../card/findings';
import { Button, LinkButton, Notice } from '../controls';
import { go, savedFilter, send } from '../host';
import { FileLink, Text } from '../parts';
import { Empty, Searched } from './empty';
import { filtered, noFilter, type Filter } from './filter';
import { FilterBar } from './filter-bar';
import './list.css';
import { ServerRow } from './row';

const shelves: readonly (readonly [Shelf, string])[] = [
  ['pending', 'Needs review'],
  ['invalid', 'Invalid'],
  ['approved', 'Approved'],
  ['denied', 'Denied'],
  ['inactive', 'Only listed'],
];

// Rows are drawn this many at a time, as they come near the screen.
const batch = 16;
const maxProblems = 20;

interface Props {
  readonly page: ListPage;
  readonly banners: View['banners'];
  /** The server that the user has just come back from. */
  readonly startAt?: string;
}

export function List({ page, banners, startAt }: Props): VNode {
  const [filter, setFilter] = useState(savedFilter.get() ?? noFilter);
  const changeFilter = (next: Filter): void => {
    savedFilter.set(next);
    setFilter(next);
  };
  const [rows, { problems }] = [filtered(page.rows, filter), page];
  const pending = page.rows.filter(({ shelf }) => shelf === 'pending').length;
  const findings = page.findings.length > 0 && (
    <Group title="Findings in config files" count={page.findings.length}>
      <div class="inset">
        <Findings findings={page.findings} />
      </div>
    </Group>
  );
  return (
    <>
      <h1 class="unseen" tabIndex={-1}>
        MCP servers
      </h1>
      <div class="stack inset list-top">
        {banners.map(({ id, text, tone, action }) => (
          <Notice key={id} tone={tone}>
            <p>{text}</p>
            {action && <LinkButton onClick={() => send({ type: 'banner', id })}>{action.label}</LinkButton>}
          </Notice>
        ))}
        {problems.slice(0, maxProblems).map(({ location, message }) => (
          <Notice tone="error">
            <p>
              <FileLink location={location} />
              <br />
              <Text text={message} />
            </p>
          </Notice>
        ))}
        {problems.length > maxProblems && <p>{problems.length - maxProblems} more errors are in the Problems view.</p>}
        {pending > 1 && <Button onClick={() => go({ page: 'review' })}>Review {counted(pending, 'Server')}</Button>}
        {pending === 0 && page.needsSetup && (
          <Notice>
            <p>Other clients do not follow your decisions yet.</p>
            <LinkButton onClick={() => go({ page: 'setup' })}>Finish Setup</LinkButton>
          </Notice>
        )}
        {page.rows.length > 0 ? (
          <FilterBar rows={page.rows} filter={filter} onChange={changeFilter} />
        ) : (
          <Empty page={page} />
        )}
        <p role="status" class={rows.length < page.rows.length ? 'muted' : 'unseen'}>
          {rows.length < page.rows.length && (
            <>
              {rows.length} of {counted(page.rows.length, 'server')}.{' '}
              <LinkButton onClick={() => changeFilter(noFilter)}>Clear Filter</LinkButton>
            </>
          )}
        </p>
      </div>
      <div onKeyDown={moveBetweenRows}>
        {shelves.map(([shelf, title]) => (
          <>
            <Shelved
              key={JSON.stringify(filter)}
              title={title}
              rows={rows.filter((row) => row.shelf === shelf)}
              startAt={startAt}
            />
            {shelf === 'pending' && findings}
          </>
        ))}
      </div>
      {page.rows.length > 0 && (
        <details class="inset list-end">
          <summary class="muted">Where we looked on {page.machine}</summary>
          <Searched files={page.searched} />
        </details>
      )}
    </>
  );
}

function Shelved({ title, rows, startAt }: { title: string; rows: readonly Row[]; startAt?: string }): VNode | null {
  const [limit, setLimit] = useState(batch + rows.findIndex(({ id }) => id === startAt));
  const end = useRef<HTMLDivElement>(null);
  const hasMore = rows.length > limit;
  useEffect(() => {
    const drawMore = (entries: IntersectionObserverEntry[]): void => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setLimit(limit + batch);
    };
    const observer = new IntersectionObserver(drawMore, { root: document, rootMargin: '600px' });
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, [limit, hasMore]);
  if (rows.length === 0) return null;
  return (
    <Group title={title} count={rows.length}>
      <ul>
        {rows.slice(0, limit).map((row) => (
          <ServerRow key={row.id} row={row} isStart={row.id === startAt} />
        ))}
      </ul>
      {hasMore && <div ref={end} />}
    </Group>
  );
}

function Group({ title, count, children }: { title: string; count: number; children: ComponentChildren }): VNode {
  return (
    <details class="group" open>
      <summary>
        <h2>{title}</h2> <span class="count">{count}</span>
      </summary>
      {children}
    </details>
  );
}

function moveBetweenRows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step === undefined) return;
  const stops = [...document.querySelectorAll<HTMLElement>('.group > summary, .group[open] .row-title')];
  const here = (event.target as HTMLElement).closest('.row')?.querySelector('.row-title') ?? event.target;
  const index = stops.indexOf(here as HTMLElement);
  if (index < 0) return;
  event.preventDefault();
  stops[index + step]?.focus();
}
