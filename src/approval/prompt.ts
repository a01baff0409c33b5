import { reviewOf } from '../presentation/review';
import { reviewText } from '../presentation/review-text';
import type { Assessment } from './survey';

export { dayOf } from '../base/visible';

export function promptParagraphs(server: Assessment): string[] {
  return [reviewText(reviewOf([{ ...server, findings: [], dismissed: [] }]))];
}
