import { kept } from '../../base/collections';
import { clientLabels } from '../../clients';
import { paragraphs } from '../../presentation/review-text';
import type { Profile } from './profile';
import type { Sanitizer } from './sanitizer';

/** Mermaid refuses a diagram with more than 500 edges, and nobody can read one. */
const maxEdges = 150;

/** Clients on the left, servers in the middle, and what they reach on the right. */
export function diagram(profiles: readonly Profile[], sanitizer: Sanitizer): string {
  const nodes = new Map<string, string>();
  const lines: string[] = [];
  const edges: string[] = [];
  const node = (key: string, label: string, [open, close]: readonly [string, string]): string =>
    kept(nodes, key, () => {
      lines.push(`n${nodes.size}${open}${sanitizer.label(label)}${close}`);
      return `n${nodes.size}`;
    });

  let drawn = 0;
  for (const { server, hosts, paths } of profiles) {
    if (edges.length >= maxEdges) break;
    drawn++;
    const { id, name, clients, launch } = server.declaration;
    const { status } = server.verdict;
    const self = node(id, `${name} - ${status}`, ['[', ']']);
    const arrow = status === 'approved' ? '-->' : '-.->';
    for (const client of clients) edges.push(`${node(client, clientLabels([client]), ['([', '])'])} ${arrow} ${self}`);
    if (launch.command !== undefined) edges.push(`${self} --> ${node('machine', 'This machine', ['[[', ']]'])}`);
    for (const host of hosts.slice(0, 10)) edges.push(`${self} --> ${node(`host ${host}`, host, ['{{', '}}'])}`);
    for (const path of paths.slice(0, 10)) edges.push(`${self} --> ${node(`path ${path}`, path, ['[(', ')]'])}`);
  }
  const rest = drawn < profiles.length ? ` It shows the first ${drawn} of ${profiles.length} servers.` : '';
  return paragraphs(
    ['```mermaid', 'flowchart LR', ...[...lines, ...edges].map((line) => `  ${line}`), '```'],
    `A dotted line leads to a server that is not approved.${rest}`,
  );
}
