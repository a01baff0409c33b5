import * as vscode from 'vscode';
import { digest } from '../../base/digest';
import type { Latch } from '../latch';
import type { Gate } from './gate';
import { startDefined } from './host';

export type ProbeKind = 'stdio' | 'HTTP' | 'socket';

const giveUpAfterMs = 30_000;
const afterFirstCatchMs = 5000;

/** The command and URLs that the self-test starts. They are stable, for an allow list, and no repository can know them. */
function probeTargets({ machine }: Latch): Map<string, ProbeKind> {
  const nonce = `mcp-latch-self-test-${digest([vscode.env.machineId, machine.name, machine.home]).slice(0, 32)}`;
  // No such program or socket exists, and fetch refuses port 9, so nothing happens even if the gate misses.
  return new Map([
    [nonce, 'stdio'],
    [`http://127.0.0.1:9/${nonce}`, 'HTTP'],
    [`unix:///${nonce}#/`, 'socket'],
  ]);
}

/** Has VS Code start servers that lead nowhere, one by each route. Gives the routes on which the gate saw nothing. */
export async function routesMissed(latch: Latch, gate: Gate): Promise<ProbeKind[]> {
  const targets = probeTargets(latch);
  const labelOf = (route: ProbeKind): string => `MCP Latch self-test (${route})`;
  const definitions = Array.from(targets, ([target, route]) =>
    route === 'stdio'
      ? new vscode.McpStdioServerDefinition(labelOf(route), target, [], {})
      : new vscode.McpHttpServerDefinition(labelOf(route), vscode.Uri.parse(target)),
  );

  const missed = new Set(targets.values());
  let deadline = Date.now() + giveUpAfterMs;
  gate.isProbe = (attempt) => {
    const route = targets.get(attempt.kind === 'http' ? attempt.url : (attempt.argv[0] ?? ''));
    if (route && missed.delete(route)) deadline = Date.now() + afterFirstCatchMs;
    return route !== undefined;
  };

  const provider = vscode.lm.registerMcpServerDefinitionProvider('mcpLatch.selfTest', {
    provideMcpServerDefinitions: () => definitions,
  });
  try {
    const idOf = (route: ProbeKind): string => `${latch.context.extension.id}/${labelOf(route)}`;
    await startDefined(() => (Date.now() < deadline ? Array.from(missed, idOf) : []));
    return [...missed];
  } finally {
    provider.dispose();
  }
}
