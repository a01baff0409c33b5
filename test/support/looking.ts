import { Store } from '../../src/approval/store';
import { Scanner } from '../../src/scan/scanner';
import { reviewOf } from '../../src/presentation/review';
import { reviewText } from '../../src/presentation/review-text';
import type { Scratch } from './scratch';

/** The scratch project's servers as the product assesses them now, without starting a process. */
export function assessAll(scratch: Scratch) {
  return new Scanner(scratch.machine, new Store(scratch.machine)).scan({ workspace: scratch.workspace }).servers;
}

export function snapshotOf({ machine, workspace }: Pick<Scratch, 'machine' | 'workspace'>) {
  return new Scanner(machine, new Store(machine)).scan({ workspace });
}

/** The text of each server's review. */
export function reviewsIn(scratch: Scratch, options = {}) {
  return snapshotOf(scratch).servers.map((server) => reviewText(reviewOf([server], options)));
}
