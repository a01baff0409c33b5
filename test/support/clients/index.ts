// The real terminal clients, pinned, each run with a scratch home, an empty environment and loopback only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { eventually, patience } from '../eventually';
import { onLoopback } from '../loopback';
import { cliPath, type Scratch } from '../scratch';
import { codeServers, node24, npmPackages, toolsFolder } from '../tools';

const versions = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.4',
};

/** Nothing listens here. A client starts its servers before it finds that out. */
const deadModel = 'http://127.0.0.1:8099';
const platform = `${process.platform}-${process.arch}`;

/** Call it in a hook with `installTimeout`. Returns `node_modules`. */
export function installClients() {
  return join(npmPackages('clients', versions, { runScripts: false }), 'node_modules');
}

export interface RealClient {
  readonly name: string;
  /** The folder that holds the program, for `PATH`. */
  readonly bin: () => string;
  /** The arguments of an unattended run that starts the servers. */
  readonly args: string[];
  readonly env: Record<string, string>;
  /** The user's settings file. */
  readonly settings: string;
  /** Does what a user would have done: sets the client up, and trusts these folders. */
  setUp(scratch: Scratch, trusted?: string[]): void;
  /** Writes the project's config. */
  declare(scratch: Scratch, servers: Record<string, object>, folder?: string): string;
}

function declareIn(file: string): RealClient['declare'] {
  return (scratch, mcpServers, folder = scratch.project) => scratch.write(join(folder, file), { mcpServers });
}

function merge(scratch: Scratch, file: string, values: object) {
  const path = scratch.path(file);
  scratch.write(file, { ...(existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}), ...values });
}

function toml(value: unknown): string {
  if (typeof value !== 'object' || Array.isArray(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value).map(([key, member]) => `${JSON.stringify(key)} = ${toml(member)}`)} }`;
}

export const claude: RealClient = {
  name: 'claude',
  bin: () => join(installClients(), `@anthropic-ai/claude-code-${platform}`),
  args: ['-p', 'hi'],
  // Otherwise it installs a repository's plugins in the background, and may exit first.
  env: { CLAUDE_CODE_SYNC_PLUGIN_INSTALL: '1' },
  settings: '~/.claude/settings.json',
  setUp(scratch, trusted = [scratch.project]) {
    mkdirSync(scratch.path('~/.claude'), { recursive: true });
    const projects = Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
    merge(scratch, '~/.claude.json', { projects });
  },
  declare: declareIn('.mcp.json'),
};

export const copilot: RealClient = {
  name: 'copilot',
  bin: () => join(installClients(), `@github/copilot-${platform}`),
  args: ['-p', 'hi'],
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${deadModel}/v1`,
    COPILOT_MODEL: 'm',
    // It unpacks itself on first use, which tests need not repeat.
    XDG_CACHE_HOME: join(toolsFolder, 'copilot-cache'),
  },
  settings: '~/.copilot/settings.json',
  setUp: (scratch, trusted = [scratch.project]) => scratch.write('~/.copilot/config.json', { trustedFolders: trusted }),
  declare: declareIn('.mcp.json'),
};

export const gemini: RealClient = {
  name: 'gemini',
  bin: () => join(installClients(), '.bin'),
  args: ['-p', 'hi'],
  env: { GEMINI_CLI_NO_RELAUNCH: 'true', GEMINI_API_KEY: 'placeholder', GOOGLE_GEMINI_BASE_URL: deadModel },
  settings: '~/.gemini/settings.json',
  setUp(scratch, trusted = [scratch.project]) {
    merge(scratch, this.settings, { security: { auth: { selectedType: 'gemini-api-key' } } });
    scratch.write('~/.gemini/trustedFolders.json', Object.fromEntries(trusted.map((path) => [path, 'TRUST_FOLDER'])));
  },
  declare: declareIn('.gemini/settings.json'),
};

export const codex: RealClient = {
  name: 'codex',
  bin: () => join(installClients(), '.bin'),
  args: ['exec', '--skip-git-repo-check', 'hi'],
  env: {},
  settings: '~/.codex/config.toml',
  setUp(scratch, trusted = [scratch.project]) {
    const model = `model = "m"\nmodel_provider = "l"\n[model_providers.l]\nname = "l"\nbase_url = "${deadModel}/v1"\n`;
    const projects = trusted.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`);
    scratch.write(this.settings, model + projects.join(''));
  },
  declare(scratch, servers, folder = scratch.project) {
    const lines = Object.entries(servers).map(([name, entry]) => `${JSON.stringify(name)} = ${toml(entry)}\n`);
    return scratch.write(join(folder, '.codex/config.toml'), `[mcp_servers]\n${lines.join('')}`);
  },
};

/**
 * One chat on the Copilot runtime of VS Code's agent host, which is handed `servers` as the agent host would.
 * `helper` is the value of `chat.agentHost.copilot.policyHelper`, which takes the runtime of 1.151.
 */
export function agentHostRuntime(
  servers: Record<string, object>,
  { reconciles = true, helper }: { reconciles?: boolean; helper?: object } = {},
): RealClient {
  const modules = join(codeServers[helper ? '1.151' : '1.139']().root, 'lib/vscode/node_modules');
  const sdk = helper ? '@microsoft/copilot-sdk' : '@github/copilot-sdk';
  const entries = Object.entries(servers).map(([name, entry]) => [name, { type: 'local', tools: ['*'], ...entry }]);
  const options = JSON.stringify({ mcpServers: Object.fromEntries(entries) });
  return {
    ...copilot,
    name: 'node',
    bin: () => join(node24(), 'bin'),
    env: helper
      ? { COPILOT_CLI_ENABLED_FEATURE_FLAGS: 'POLICY_HELPER', COPILOT_CLI_POLICY_HELPER: JSON.stringify(helper) }
      : {},
    args: [join(__dirname, 'agent-host-session.mjs'), modules, sdk, options, String(reconciles)],
  };
}

export interface RunOptions {
  /** Says that the servers have had their chance, usually by a control's marker. Without it, the client must exit. */
  until?: () => boolean;
  /** Start it as `mcp-latch exec -- <client>`, with these options of `exec` if it is a list. */
  throughExec?: boolean | string[];
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  /** A program that starts the client, with its arguments. */
  under?: string[];
}

/** Runs a client until `until` holds or it exits, then ends its process group. */
export async function runClient(client: RealClient, scratch: Scratch, options: RunOptions = {}) {
  const { until = () => false, throughExec, args = client.args, cwd = scratch.project } = options;
  const PATH = [client.bin(), join(node24(), 'bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  const exec = [process.execPath, cliPath, 'exec', ...(Array.isArray(throughExec) ? throughExec : []), '--'];
  const argv = [...(options.under ?? []), ...(throughExec ? exec : []), client.name, ...args];
  const child = spawn(...onLoopback(argv[0], argv.slice(1)), {
    cwd,
    env: { PATH, HOME: scratch.home, ...client.env, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = once(child, 'exit');
  try {
    await eventually(() => child.exitCode !== null || until(), { timeout: 2 * patience });
    // Clients start their servers together; this lets one that was started just after the control show itself.
    await Promise.race([exited, new Promise((resolve) => setTimeout(resolve, 1000))]);
    return { output, status: child.exitCode };
  } catch (error) {
    throw new Error(`${client.name} neither exited nor got as far as expected:\n${output}`, { cause: error });
  } finally {
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has left nothing running.
    }
    await exited;
  }
}
