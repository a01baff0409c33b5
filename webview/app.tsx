import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { View } from '../src/editor/panel/views';
import { go } from './host';
import { Import } from './import';
import { List } from './list/list';
import { Review } from './review';
import { Server } from './server/server';
import { Setup } from './setup';

export function App({ view: { visit, page, banners } }: { view: View }): VNode {
  const lastServer = useRef<string | undefined>(undefined);
  if (page.kind !== 'list') lastServer.current = page.kind === 'server' ? page.card.id : undefined;

  // A page takes the focus at its heading, so that a stray Enter approves nothing.
  useLayoutEffect(() => {
    const start = document.querySelector<HTMLElement>('[data-start]') ?? document.querySelector('h1');
    const focusStart = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) start?.focus({ preventScroll: true });
    };
    window.scrollTo(0, 0);
    start?.scrollIntoView({ block: start.tagName === 'SUMMARY' ? 'start' : 'center' });
    focusStart();
    window.addEventListener('focus', focusStart);
    return () => window.removeEventListener('focus', focusStart);
  }, [visit]);

  useEffect(() => {
    const leave = ({ key, target }: KeyboardEvent): void => {
      const isTyping = target instanceof HTMLElement && target.matches('input, select');
      if (key === 'Escape' && !isTyping && page.kind !== 'list') go({ page: 'list' });
    };
    document.addEventListener('keydown', leave);
    return () => document.removeEventListener('keydown', leave);
  }, [page.kind]);

  return (
    <main key={visit} class={`page page-${page.kind}`}>
      {page.kind === 'list' && <List page={page} banners={banners} startAt={lastServer.current} />}
      {page.kind === 'server' && <Server page={page} />}
      {page.kind === 'review' && <Review page={page} />}
      {page.kind === 'setup' && <Setup page={page} />}
      {page.kind === 'import' && <Import page={page} />}
    </main>
  );
}
