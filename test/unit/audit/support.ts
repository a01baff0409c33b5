import assert from 'node:assert/strict';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { allFindings } from '../../../src/report/summary';
import { Scratch } from '../../support/scratch';

/** Made up, and assembled so that no secret scanner takes this file for a leak. */
export const random = 'Zx81kQm2Vb7TnR4sLp09WcYd3HfJa6Ue5GiO';
export const githubToken = `ghp_${random}`;

export function snapshotOf(files: Record<string, unknown>, scratch = new Scratch()) {
  for (const [file, content] of Object.entries(files)) scratch.write(file, content);
  const { machine, workspace } = scratch;
  return new Scanner(machine, new Store(machine)).scan({ workspace });
}

/** Files to write, as opposed to a lone entry. */
export class Files {
  constructor(readonly files: Record<string, unknown>) {}
}

export const file = (name: string, content: unknown) => new Files({ [name]: content });
export const inVsCode = (entry: object, rest = {}) => file('.vscode/mcp.json', { servers: { a: entry }, ...rest });
export const inClaude = (entry: object) => file('.mcp.json', { mcpServers: { a: entry } });
export const asUser = (entry: object) => file('~/.cursor/mcp.json', { mcpServers: { a: entry } });
export const bash = (script: string) => ['bash', '-c', script];
export const withEnv = (env: object) => ({ command: 'node', args: ['server.js'], env });

/** A command line split at spaces, an argument list, an entry of .vscode/mcp.json, or whole files. */
export type Case = string | string[] | object;

export function filesOf(given: Case): Record<string, unknown> {
  if (given instanceof Files) return given.files;
  if (typeof given === 'string') return filesOf(given.split(' '));
  return inVsCode(Array.isArray(given) ? { command: given[0], args: given.slice(1) } : given).files;
}

export function findingsOf(given: Case) {
  const snapshot = snapshotOf(filesOf(given));
  assert.deepEqual(snapshot.problems, []);
  return allFindings(snapshot);
}

/** Checks the worst severity that a rule gives each case. Those under `innocent` must get none. */
export function describeRule(rule: string, cases: Record<string, Case[]>) {
  describe(rule, () => {
    for (const [expected, list] of Object.entries(cases)) {
      for (const given of list) {
        const label = JSON.stringify(given instanceof Files ? given.files : given).slice(0, 140);
        it(expected === 'innocent' ? `passes ${label}` : `rates ${label} ${expected}`, () => {
          assert.equal(findingsOf(given).find((finding) => finding.rule === rule)?.severity ?? 'innocent', expected);
        });
      }
    }
  });
}
