import assert from 'node:assert/strict';
import { eventually } from '../../support/editor';
import { markerServer } from '../../support/marker';
import { protect } from '../../support/serve';
import { GateFixture } from '../editor/gate-fixture';
import { describeOnWindows, plantBatchFile, plantNode } from './programs';

describeOnWindows('the gate on Windows, in a home with an accent and a space', () => {
  const gate = new GateFixture({ env: { HOST_TOKEN: 'of the host', npm_config_offline: 'true' } });
  const { editor, scratch } = gate;

  it('starts an approved entry with ${workspaceFolder}, and refuses it once denied', async () => {
    const marker = gate.marker('folder');
    await gate.declareApproved({
      folder: { ...marker.entry('${workspaceFolder}/a', '${userHome}'), cwd: '${workspaceFolder}' },
    });
    await gate.assertStarts('folder', marker);
    assert.match(marker.starts[0].args[1], /home café$/);
    assert.equal(scratch.cli(['deny', 'folder']).status, 0);
    await eventually(() => !marker.isRunning);
    await gate.assertRefused('folder', marker, /you denied it/);
  });

  it('holds an npx.cmd server, starts it once approved, and under its protection once protected', async () => {
    const marker = gate.marker('npx');
    const script = `import(require('node:url').pathToFileURL(${JSON.stringify(markerServer)}));`;
    scratch.write('node_modules/notes/package.json', { name: 'notes', version: '1.0.0', bin: 'cli.js' });
    scratch.write(
      'node_modules/notes/cli.js',
      `process.env.MARKER_HOST = process.env.HOST_TOKEN ?? 'unset'; ${script}`,
    );
    scratch.write('node_modules/.bin/notes.cmd', '@node "%~dp0..\\notes\\cli.js" %*\r\n');
    scratch.write('node_modules/.bin/notes', '');
    await gate.declare({ notes: { command: 'npx', args: ['--offline', 'notes', marker.file, 'a b'] } });
    await gate.assertHeld('notes', marker);
    scratch.approve('notes');
    await gate.assertStarts('notes', marker);
    assert.equal(marker.starts.at(-1).env.MARKER_HOST, 'of the host');

    protect(scratch, 'notes', '--limits-only');
    await gate.assertStarts('notes', marker);
    const { args, env } = marker.starts.at(-1);
    assert.deepEqual([args, env.MARKER_HOST], [['a b'], 'unset']);
    await editor.stopServer('notes');
    await eventually(() => !marker.isRunning);
  });

  it('lets no program in the repository stand in for an approved command', async () => {
    const [marker, planted] = [gate.marker('bare'), gate.marker('planted')];
    await gate.declareApproved({
      bare: { ...marker.entry(), command: 'node' },
      absent: { command: 'uvx', args: ['notes'] },
    });
    plantNode(scratch);
    plantBatchFile(scratch, 'uvx.cmd', planted);
    await gate.assertStarts('bare', marker);
    assert.equal(marker.starts[0].program, process.execPath);

    await gate.assertUntouched(planted, async () => {
      await editor.startServer('absent');
      await eventually(async () => {
        if ((await editor.dialogs()).length > 0) await (await editor.dialog()).click('Cancel');
        return (await editor.server('absent')).state === 'error';
      });
    });
  });
});
