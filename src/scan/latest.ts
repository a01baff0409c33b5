import { canonicalJson } from '../base/json';
import type { Scanner } from './scanner';
import type { ScanRequest } from './server';
import type { Snapshot } from './snapshot';

/** Gives the files as they are at each call, and looks anew only if one of them, or the request, has changed. */
export function latestSnapshot(scanner: () => Scanner, request: () => ScanRequest): () => Snapshot {
  let latest: { readonly by: Scanner; readonly key: string; readonly snapshot: Snapshot } | undefined;
  return () => {
    const [by, asked] = [scanner(), request()];
    const key = canonicalJson(asked);
    if (latest?.by !== by || latest.key !== key || !latest.snapshot.isCurrent())
      latest = { by, key, snapshot: by.scan(asked) };
    return latest.snapshot;
  };
}
