import { versionOfGroup } from '../../presentation/groups';
import { reuseOffer } from '../../presentation/review';
import type { Presenter } from './presenter';
import type { ReviewPage } from './views';

// One click approves no more than was on the page, and nobody reads a longer one.
const maxCards = 50;

export function reviewPage(presenter: Presenter): ReviewPage {
  const { pending, precedents, labelOf } = presenter;
  const notable = pending.filter((group) => !presenter.mayBeApprovedTogether(group)).slice(0, maxCards);
  const plain = pending.filter((group) => presenter.mayBeApprovedTogether(group)).slice(0, maxCards);
  const offer = reuseOffer(pending, precedents, labelOf);
  return {
    kind: 'review',
    notable: notable.map((group) => presenter.cardOf(group)),
    plain: plain.map((group) => presenter.cardOf(group)),
    later: pending.length - notable.length - plain.length,
    reuse: offer && { versions: offer.known.map(versionOfGroup), text: offer.text },
  };
}
