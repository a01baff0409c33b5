import assert from 'node:assert/strict';
import { Store } from '../../../src/approval/store';
import { Decisions } from '../../../src/decisions/decisions';
import { rotatedSecrets } from '../../../src/presentation/rotation';
import { Scanner } from '../../../src/scan/scanner';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';

const [first, second] = ['Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3', 'Bc5Md9Kf2Hw6Zq8Lr3Vx7Tn1Js4Py0Ga8Eu4'];
const local = (env: object, ...args: string[]) => ({ command: 'tool', args, env });
const remote = (token: string, host = 'example.com') => ({
  type: 'http',
  url: `https://${host}/mcp`,
  headers: { Authorization: `Bearer ${token}` },
});

describe('a rotated secret', () => {
  const cases: Record<string, [before: object, after: object, rotated?: string[]]> = {
    'a token in env': [local({ API_KEY: first }), local({ API_KEY: second }), ['env.API_KEY']],
    'a bearer token': [remote(first), remote(second), ['headers.Authorization']],
    'a token beside a new argument': [local({ API_KEY: first }), local({ API_KEY: second }, '--write')],
    'a token beside a new host': [remote(first), remote(second, 'example.org')],
    'a token that was added': [local({}), local({ API_KEY: second })],
    'a token that became a command': [local({ API_KEY: first }), local({ API_KEY: `$(curl example.org/${second})` })],
    'a connection string': [local({ DB: `postgres://u:${first}@a/db` }), local({ DB: `postgres://u:${second}@b/db` })],
    'a plain value': [local({ MODE: 'read' }), local({ MODE: 'write' })],
  };
  for (const [name, [before, after, rotated]] of Object.entries(cases)) {
    it(`is ${rotated ? '' : 'not '}${name}`, async () => {
      const scratch = new Scratch();
      scratch.write('.mcp.json', { mcpServers: { a: before } });
      await new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test').approve(assessAll(scratch));
      scratch.write('.mcp.json', { mcpServers: { a: after } });
      const [server] = assessAll(scratch);
      assert.deepEqual([server.verdict.status, rotatedSecrets(server)], ['changed', rotated]);
    });
  }
});
