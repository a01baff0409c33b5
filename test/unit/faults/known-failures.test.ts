// What has gone wrong in other MCP clients and scanners, where no test of a feature already shows that it cannot here.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { textReport } from '../../../src/report/text';
import { assessAll, reviewsIn } from '../../support/looking';
import { Marker } from '../../support/marker';
import { cliPath, Scratch } from '../../support/scratch';
import { snapshotOf } from '../audit/support';
import { itOnPosix } from '../discovery/look';
import { contentsOf } from './support';

describe('looking at a project', () => {
  it('starts no server, runs no helper and contacts no host, and lists where it looked', async () => {
    const scratch = new Scratch();
    const marker = new Marker(scratch, 'a');
    let connections = 0;
    const host = createServer((socket) => (connections++, socket.destroy()))
      .listen(0, '127.0.0.1')
      .unref();
    await once(host, 'listening');
    const { command, args } = marker.entry();
    const headersHelper = [command, ...args].map((word) => `"${word}"`).join(' ');
    const remote = { type: 'http', url: `http://127.0.0.1:${host.address().port}/mcp`, headersHelper };
    scratch.write('.mcp.json', { mcpServers: { local: marker.entry(), remote } });
    const cli = (...words: string[]) =>
      promisify(execFile)(process.execPath, [cliPath, ...words], { cwd: scratch.project, env: scratch.env }).catch(
        (error) => error,
      );

    const [scan] = await Promise.all([cli('scan', '--format', 'json'), cli('check'), cli('sync'), cli('doctor')]);
    scratch.approve('local');
    assert.deepEqual([marker.starts.length, connections], [0, 0]);
    const { searched } = JSON.parse(scan.stdout);
    for (const file of ['.vscode/settings.json', '.devcontainer/devcontainer.json'])
      assert.ok(searched.includes(scratch.path(file)), file);
    scratch.cli(['run', 'local']);
    assert.equal(marker.starts.length, 1);
    host.close();
  });
});

describe('a report that finds nothing', () => {
  it('says on which machine', () => {
    assert.match(textReport(snapshotOf({})), /No MCP servers found \(\d+ places searched on test-machine\)/);
  });
});

describe('an approval', () => {
  itOnPosix('is asked for with the real path of a config that is a link', () => {
    const scratch = new Scratch();
    const target = scratch.write('~/elsewhere.json', { mcpServers: { a: { command: 'node' } } });
    symlinkSync(target, scratch.path('.mcp.json'));
    assert.ok(reviewsIn(scratch)[0].includes(`is a link to ${target}.`));
  });

  it('depends neither on PATH nor on the value of a variable that the entry names', async () => {
    const scratch = new Scratch();
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'node', env: { TOKEN: '${TOKEN}' } } } });
    const machine = { ...scratch.machine, env: { ...scratch.env, TOKEN: 'first' } };
    await new Decisions(new Scanner(machine, new Store(machine)), 'test').approve(assessAll({ ...scratch, machine }));
    const elsewhere = { ...machine, env: { PATH: scratch.folder('other'), TOKEN: 'second' } };
    assert.equal(assessAll({ ...scratch, machine: elsewhere })[0].verdict.status, 'approved');
  });

  it('can come from no link, and from no setting of a workspace', () => {
    const root = join(__dirname, '../../..');
    const { activationEvents, contributes } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    assert.ok(!activationEvents.includes('onUri'));
    for (const text of Object.values(contentsOf(join(root, 'src/editor'))))
      assert.doesNotMatch(text, /registerUriHandler/);
    for (const [name, { scope }] of Object.entries(contributes.configuration.properties))
      assert.ok(['machine', 'application'].includes(scope), name);
  });
});
