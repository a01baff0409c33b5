import assert from 'node:assert/strict';

import { Marker } from '../../support/marker';
import { Registry } from '../../support/registry';
import { withoutKeepAlive } from '../../support/wine/tools';
import { GateFixture } from '../editor/gate-fixture';
import { codeOf, publishFirst, publishNext } from '../locking/user';
import { describeOnWindows } from './programs';

describeOnWindows('a locked package on Windows', () => {
  const gate = new GateFixture();
  const { scratch } = gate;
  const registry = new Registry(scratch);
  const [bare, behindCmd] = [new Marker(scratch, 'bare'), new Marker(scratch, 'cmd')];
  const preload = scratch.write('../wine.cjs', withoutKeepAlive).replaceAll('\\', '/');
  const env = { NODE_OPTIONS: `--require ${preload}` };
  const entries = {
    bare: { command: 'npx', args: ['-y', 'srv', bare.file, 'a b'], env },
    cmd: { command: 'cmd', args: ['/c', 'npx', '-y', 'srv', behindCmd.file, 'a b'], env },
  };

  before(async () => {
    await registry.open();
    publishFirst(registry, 'npm', 'srv');
    await gate.declareApproved(entries);
    // Installed ahead, since npm is slow under Wine. The gate installs the other.
    const installed = scratch.cli(['update', 'cmd', '--lock']);
    assert.equal(installed.status, 0, installed.stderr);
    publishNext(registry, 'npm', 'srv');
  });

  it('starts through the gate, as npx and behind cmd /c', async () => {
    for (const [name, marker] of [
      ['bare', bare],
      ['cmd', behindCmd],
    ] as const) {
      await gate.assertStarts(name, marker);
      assert.deepEqual([codeOf(marker), marker.starts[0].args], ['1.0.0 1.0.0', ['a b']]);
    }
  });

  it('starts through exec, which leaves any other npx command alone', () => {
    const { command, args } = entries.cmd;
    const { stderr } = scratch.cli(['exec', '--', command, ...args], { input: '', env: { ...scratch.env, ...env } });
    assert.deepEqual([behindCmd.starts.length, codeOf(behindCmd)], [2, '1.0.0 1.0.0'], stderr);
    assert.match(scratch.cli(['exec', '--', command, '/c', 'npx', '--version']).stdout, /^\d+\.\d+/m);
  });
});
