import { groupBy, kept } from '../../base/collections';
import { canonicalJson } from '../../base/json';
import { clientLabels } from '../../clients';
import type { Declaration, Discovery } from '../../config/model';
import { keyAt, quoted, type Rule } from '../rule';

const usersServers = new WeakMap<Discovery, Map<string, Declaration[]>>();

export const shadowedServer: Rule = {
  id: 'shadowed-server',
  title: 'Takes the name of one of your own servers',
  remedy: 'Rename or remove the workspace entry, unless you mean it to replace your own here.',
  checkServer({ declaration, discovery, isFromWorkspace }, report) {
    const sameName = isFromWorkspace ? usersServersByName(discovery).get(declaration.name) : undefined;
    if (!sameName || discovery.alterations?.includes(declaration)) return;
    for (const own of sameName) {
      const clients = declaration.clients.filter((client) => own.clients.includes(client));
      if (clients.length === 0 || launchOf(own) === launchOf(declaration)) continue;
      const message = `Your own ${quoted(own.name)} starts differently. In ${clientLabels(clients)}, this entry can take its place and inherit tool permissions given to that name.`;
      report('medium', keyAt(), message);
    }
  },
};

function usersServersByName(discovery: Discovery): Map<string, Declaration[]> {
  const own = (): Declaration[] => discovery.declarations.filter(({ scope }) => scope === 'user');
  return kept(usersServers, discovery, () => groupBy(own(), ({ name }) => name));
}

function launchOf({ launch: { command, args, url, env } }: Declaration): string {
  return canonicalJson({ command, args, url, env: Object.fromEntries(env) });
}
