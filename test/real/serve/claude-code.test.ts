import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { launcherPath } from '../../../src/config/wrapper';
import { claude, installClients, runClient } from '../../support/clients';
import { onLoopback } from '../../support/loopback';
import { Scratch } from '../../support/scratch';
import { protect } from '../../support/serve';
import { installTimeout } from '../../support/tools';
import { everything } from '../protection/official-servers';

describe('serve in Claude Code', function () {
  this.timeout(installTimeout);
  before(() => installClients());

  it('runs a program from the entry that the manual gives', async () => {
    const scratch = new Scratch();
    const latch = { command: launcherPath(scratch.machine), args: ['serve'] };
    scratch.write('~/.claude.json', { mcpServers: { latch } });
    claude.setUp(scratch);
    claude.declare(scratch, { everything });
    for (const name of ['latch', 'everything']) scratch.approve(name);
    protect(scratch, 'everything', '--offer');

    const calls = [
      ['mcp__latch__search_tools', { query: 'get-sum', limit: 1 }],
      ['mcp__latch__run_code', { code: 'return (await tools.everything["get-sum"]({ a: 40, b: 2 })).text' }],
    ];
    const mockModel = join(__dirname, '../protection/mock-model.cjs');
    const model = spawn(...onLoopback(process.execPath, [mockModel, JSON.stringify(calls)]));
    try {
      const origin = `${await once(model.stdout, 'data')}`.trim();
      const { output } = await runClient(claude, scratch, {
        args: ['-p', 'hi', '--allowedTools', 'mcp__latch'],
        env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: 'placeholder' },
      });
      assert.match(output, /a: number, b: number.*The sum of 40 and 2 is 42/s);
    } finally {
      model.stdin.end();
    }
  });
});
