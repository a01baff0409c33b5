// What popular servers need that their entries do not say.
import { join } from 'node:path';
import type { Protection } from '../../approval/protection';
import { canonicalPath } from '../../base/files';
import type { Machine } from '../../base/machine';
import { readLaunch } from '../../config/launch';
import { packagesOf } from '../../launch/packages';
import { unwrap } from '../../launch/unwrap';
import { anyHost } from '../network/allowlist';
import type { Access } from '../notice';
import type { Plan } from '../sandbox/plan';
import type { LocalStart, ProtectedServer } from '../server';

export interface KnownServer extends Partial<Pick<Protection, 'allowLocalhost' | 'memoryMb' | 'timeoutSeconds'>> {
  readonly hosts?: readonly string[];
  /** What it does with the paths in its entry. */
  readonly paths?: Access;
  /** What it does with the project, if its entry names no path. */
  readonly project?: Access;
  /** A folder below the home that holds programs for it, and the variable that leads it there from its private home. */
  readonly programs?: { readonly variable: string; readonly folder: (machine: Machine) => string };
  /** A sandbox has no display. This is added unless the entry already says how to get a browser. */
  readonly headlessFlag?: string;
}

const browser: KnownServer = { hosts: [anyHost], allowLocalhost: true, memoryMb: 2048, timeoutSeconds: 120 };
const playwrightBrowsers = ({ home, platform }: Machine): string =>
  join(canonicalPath(home), platform === 'darwin' ? 'Library/Caches' : '.cache', 'ms-playwright');

const knownServers = new Map<string, KnownServer>(
  Object.entries<KnownServer>({
    '@modelcontextprotocol/server-filesystem': { paths: 'write', project: 'write' },
    '@modelcontextprotocol/server-github': { hosts: ['api.github.com'] },
    '@modelcontextprotocol/server-memory': { paths: 'write' },
    '@modelcontextprotocol/server-slack': { hosts: ['slack.com'] },
    '@notionhq/notion-mcp-server': { hosts: ['api.notion.com'] },
    '@playwright/mcp': { ...browser, programs: { variable: 'PLAYWRIGHT_BROWSERS_PATH', folder: playwrightBrowsers } },
    '@upstash/context7-mcp': { hosts: ['context7.com'] },
    'chrome-devtools-mcp': { ...browser, headlessFlag: '--headless' },
    'tavily-mcp': { hosts: ['api.tavily.com'] },
  }),
);

/** By the package that a runner fetches, or that holds the script. */
export function knownServerOf({ command, args }: LocalStart): KnownServer {
  const fetched = packagesOf(unwrap(readLaunch({ command, args })).runs).map(({ name }) => name);
  const installed = [command, ...args.slice(0, 1)].flatMap(
    (word) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(word.replaceAll('\\', '/'))?.[1] ?? [],
  );
  return knownServers.get(fetched[0] ?? installed[0] ?? '') ?? {};
}

/** Tells a known server what is different in a sandbox. It opens nothing up. */
export function adapted(plan: Plan, { start, machine }: ProtectedServer<LocalStart>): Plan {
  const { programs, headlessFlag } = knownServerOf(start);
  const saysHow = start.args.some((argument) =>
    /^--(no-)?(headless|browser-?url|ws-?endpoint|auto-?connect)|^-[uw]$/i.test(argument),
  );
  const folder = programs?.folder(machine) ?? '';
  return {
    ...plan,
    argv: headlessFlag === undefined || saysHow ? plan.argv : [...plan.argv, headlessFlag],
    env: programs && plan.read.includes(folder) ? { [programs.variable]: folder, ...plan.env } : plan.env,
  };
}
