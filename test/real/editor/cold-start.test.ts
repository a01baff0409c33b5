import assert from 'node:assert/strict';
import { Editor, eventually } from '../../support/editor';
import { Marker } from '../../support/marker';
import { Scratch } from '../../support/scratch';
import { installTimeout } from '../../support/tools';
import { config, handshakes } from './gate-fixture';

const rounds = Number(process.env.MCP_LATCH_COLD_STARTS ?? 1);

describe('an unapproved entry that starts by itself as a new editor opens its folder', () => {
  for (const version of ['1.114', '1.139', '1.151']) {
    for (let round = 1; round <= rounds; round++) {
      it(`does not run in VS Code ${version} (${round} of ${rounds})`, async function () {
        this.timeout(installTimeout);
        const scratch = new Scratch();
        const [control, local, remote] = ['control', 'local', 'remote'].map((name) => new Marker(scratch, name));
        const listener = await remote.listen();
        scratch.write(config, {
          servers: {
            local: { ...local.entry(), dev: {} },
            remote: { type: 'http', url: `${listener.origin}/mcp`, dev: {} },
            control: { ...control.entry(), dev: {} },
          },
        });
        scratch.approve('control');

        const editor = new Editor(scratch, { version });
        try {
          await editor.start();
          await eventually(() => handshakes(control) > 0);
          for (const name of ['local', 'remote'])
            await eventually(async () => (await editor.server(name)).state !== 'stopped');
          assert.deepEqual([local.starts, remote.requests], [[], []]);
        } finally {
          await editor.close();
          listener.close();
        }
      });
    }
  }
});
