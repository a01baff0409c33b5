import { visible } from '../../base/visible';
import type { Latch } from '../latch';
import type { CommitLookup } from './commits';
import { listPage } from './list-page';
import type { Route } from './messages';
import type { Presenter } from './presenter';
import { reviewPage } from './review-page';
import { serverPage } from './server-page';
import type { Page } from './views';

/** Where a route leads now. A page with nothing left on it gives way to the one after. */
export function resolveRoute(route: Route, presenter: Presenter): Route {
  const [next] = presenter.pending;
  if (route.page === 'next' && next) return { page: 'server', id: next[0].declaration.id };
  if (route.page === 'next' || (route.page === 'review' && !next)) return { page: 'setup' };
  if (route.page === 'setup' && !presenter.contributions.setup?.choices().length) return { page: 'list' };
  if (route.page === 'server' && !presenter.groupWith(route.id)) return { page: 'list' };
  return route;
}

export async function pageAt(route: Route, presenter: Presenter, latch: Latch, commits: CommitLookup): Promise<Page> {
  if (route.page === 'review') return reviewPage(presenter);
  if (route.page === 'import')
    return new (await import('../import/choice')).ImportChoice(latch, presenter, route).page();
  if (route.page === 'setup') {
    const choices = (presenter.contributions.setup?.choices() ?? []).map((choice) => ({
      ...choice,
      detail: choice.detail && visible(choice.detail),
      files: choice.files.map(presenter.labelOf),
    }));
    return { kind: 'setup', choices };
  }
  const group = route.page === 'server' && presenter.groupWith(route.id);
  return group ? serverPage(group, presenter, route, latch, commits.of(group[0])) : listPage(presenter);
}
