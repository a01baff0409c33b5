import { readlinkSync } from 'node:fs';
import { unlessFailing } from '../../base/errors';
import { canonicalPath } from '../../base/files';
import type { Places } from '../../config/places';

const maxLinks = 40;

/** The real file first, then each link on the way to it. A pull may change any of them. */
export function routeTo(file: string, places: Places): string[] {
  const { paths } = places;
  const links: string[] = [];
  let path = file;
  while (links.length < maxLinks) {
    const link = places.ancestors(path).findLast((step) => targetOf(step) !== undefined);
    if (link === undefined) break;
    links.push(link);
    path = paths.resolve(paths.dirname(link), targetOf(link) ?? '', paths.relative(link, path));
  }
  return [canonicalPath(path), ...links];
}

function targetOf(path: string): string | undefined {
  return unlessFailing(undefined, () => readlinkSync(path));
}
