import { unlessUnreadable } from '../base/files';
import type { Places } from '../config/places';
import type { Whereabouts } from './deny-list';

/** A client starts nothing from a folder that it does not trust. A trust file that we cannot read may trust any. */
export function whyUntrusted(
  { folder }: Whereabouts,
  places: Places,
  client: string,
  trusts: (folder: string, places: Places) => boolean,
): string | undefined {
  const isTrusted = (candidate: string): boolean =>
    places.once(`${client} trusts ${candidate}`, () => unlessUnreadable(() => trusts(candidate, places)) ?? true);
  const folders = folder === undefined ? places.folders : [folder, ...places.folders];
  if (folders.length === 0 || folders.some(isTrusted)) return undefined;
  return `${client} does not trust this folder yet; the server is denied once it does.`;
}
