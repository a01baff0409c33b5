import { Store } from '../../src/approval/store';
import { Surveyor } from '../../src/approval/survey';
import { reviewOf } from '../../src/presentation/review';
import { reviewText } from '../../src/presentation/review-text';
import { takeSnapshot } from '../../src/snapshot/snapshot';
import type { Scratch } from './scratch';

/** The scratch project's servers as the product assesses them now, without starting a process. */
export function assessAll(scratch: Scratch) {
  return new Surveyor(scratch.machine, new Store(scratch.machine)).survey({ workspace: scratch.workspace }).assessAll();
}

export function snapshotOf({ machine, workspace }: Pick<Scratch, 'machine' | 'workspace'>) {
  return takeSnapshot(new Surveyor(machine, new Store(machine)).survey({ workspace }));
}

/** The text of each server's review. */
export function reviewsIn(scratch: Scratch, options = {}) {
  return snapshotOf(scratch).servers.map((server) => reviewText(reviewOf([server], options)));
}
