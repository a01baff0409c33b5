import { UserError } from '../base/errors';
import type { Proposal } from '../protection/needs/proposal';
import type { Server } from '../scan/server';
import { nameOf, print, printError } from './output';
import { confirm, hasTerminal } from './questions';

/** Shows the proposal, and returns its sentence if the user accepts it, by a flag or by an answer. */
export async function acceptedSentence(
  { declaration }: Server,
  { sentence }: Proposal,
  isAccepted: boolean,
  mayAsk: boolean,
): Promise<string | undefined> {
  if (sentence === undefined || !(isAccepted || (mayAsk && hasTerminal()))) return undefined;
  (isAccepted ? print : printError)(`Proposed for ${nameOf(declaration)}: ${sentence}`);
  if (isAccepted || (await confirm('Accept?'))) return sentence;
  throw new UserError('Nothing was changed. To protect it without that, add --no-accept.');
}

/** For a proposal that was not accepted. */
export function describeProposal({ declaration }: Server, { sentence, leftOut }: Proposal): string[] {
  const offer =
    sentence === undefined
      ? []
      : [`Proposed: ${sentence}`, `To accept that: mcp-latch protect ${declaration.id} --accept`];
  return [...offer, ...leftOut];
}
