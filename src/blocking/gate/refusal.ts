import { visible } from '../../base/visible';
import { isPending } from '../../scan/server';
import type { Ruling } from './judge';

/** What VS Code shows as the error of a server that was not admitted. */
export function refusalOf(ruling: Ruling): string {
  const [{ declaration }] = ruling.servers;
  const sentences = [
    `MCP Latch blocked "${declaration.name}": ${ruling.reason}.`,
    ambiguityOf(ruling),
    adviceOn(ruling),
  ];
  return sentences.filter(Boolean).join(' ');
}

/** Undefined unless the launch fits several entries. */
export function ambiguityOf({ matches }: Ruling): string | undefined {
  const entries = matches
    .filter(({ declaration }) => declaration.carrier !== 'launch')
    .map(
      ({ declaration, verdict }) =>
        `"${visible(declaration.name)}" in ${visible(declaration.file)} (${verdict.status})`,
    );
  if (entries.length < 2) return undefined;
  return `VS Code does not say which of these it is starting, so each must be approved: ${entries.join('; ')}.`;
}

function adviceOn({ servers: [server], outcome, isOutdated }: Ruling): string {
  if (isOutdated) return 'Start it again.';
  if (outcome === 'hold' && isPending(server)) return 'Run "MCP Latch: Review Pending Servers".';
  return server.verdict.status === 'denied'
    ? 'You can change that in the MCP Latch panel.'
    : 'Fix that, then start it again.';
}
