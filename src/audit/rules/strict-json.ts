import { clientLabels, clientWithId } from '../../clients';
import type { Rule } from '../rule';

export const strictJson: Rule = {
  id: 'strict-json',
  title: 'A client rejects this file',
  remedy: 'Remove the comments and trailing commas.',
  checkFile({ document: { firstExtension, text }, clients, scope }, report) {
    const rejecting = clients.filter((id) => clientWithId(id)?.strictJson?.includes(scope));
    if (firstExtension === undefined || rejecting.length === 0) return;
    const cause = text[firstExtension] === ',' ? 'trailing comma' : 'comment';
    report(
      'low',
      firstExtension,
      `This ${cause} voids the whole file, any deny list in it included, for ${clientLabels(rejecting)}.`,
    );
  },
};
