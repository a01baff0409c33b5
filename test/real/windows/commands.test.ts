import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { replaceFile, writing } from '../../../src/base/replace-file';
import { Marker } from '../../support/marker';
import { cliPath, Scratch } from '../../support/scratch';
import { listed, server } from '../../unit/discovery/look';
import { describeOnWindows, installWithNpm, plantBatchFile, plantNode } from './programs';

describeOnWindows('the command line on Windows', () => {
  let scratch: Scratch;
  let planted: Marker;
  beforeEach(() => {
    scratch = new Scratch();
    planted = new Marker(scratch, 'planted');
  });
  const ping = { input: '{"id":1,"method":"ping"}\n' };
  const assertAnswers = ({ stdout, stderr }) => assert.match(stdout, /"result"/, stderr);

  /** Returns the arguments with which a client starts the wrapped entry. */
  function protect(entry: object, node = process.execPath) {
    const config = scratch.write('~/.cursor/mcp.json', { mcpServers: { a: entry } });
    scratch.approve('a');
    const options = { cwd: scratch.project, env: scratch.env, encoding: 'utf8' } as const;
    const { status, stderr } = spawnSync(node, [cliPath, 'protect', 'a', '--limits-only'], options);
    assert.equal(status, 0, stderr);
    return JSON.parse(readFileSync(config, 'utf8')).mcpServers.a.args;
  }

  it("starts the installed client with the prompt as it is, and neither the repository's claude.cmd nor its node.exe", async () => {
    const npm = await installWithNpm(
      scratch,
      'claude',
      'console.log(JSON.stringify([process.execPath, ...process.argv.slice(2)]))',
    );
    plantBatchFile(scratch, 'claude.cmd', planted);
    plantNode(scratch);
    const env = { ...scratch.env, PATH: `;.;${npm};${scratch.env.PATH}` };
    const prompt = ['-p', 'a&b', '%PATH%', 'say "é" ^', 'two\nlines'];
    const { stdout, stderr } = scratch.cli(['exec', '--', 'claude', ...prompt], { env });
    assert.deepEqual(JSON.parse(stdout || stderr), [process.execPath, ...prompt]);
    assert.match(scratch.cli(['exec', '--', 'claude']).stderr, /not installed/);
    assert.deepEqual(planted.starts, []);

    spawnSync(process.env.ComSpec, ['/d', '/c', 'claude'], { cwd: scratch.project, env });
    assert.equal(planted.starts.length, 1, 'Left to itself, Windows starts the planted file.');
  });

  it('starts a client that is any other batch file, and tells cmd.exe to leave the working folder alone', () => {
    scratch.write('~/bin/claude.bat', '@echo %~1 %NoDefaultCurrentDirectoryInExePath%\r\n');
    const env = { ...scratch.env, PATH: scratch.path('~/bin') };
    assert.equal(scratch.cli(['exec', '--', 'claude', 'a b'], { env }).stdout.trim(), 'a b 1');
    assert.match(scratch.cli(['exec', '--', 'claude', 'a\nb'], { env }).stderr, /line break/);
  });

  it("starts a wrapped server from a home with an accent, and none of the repository's programs", () => {
    const marker = new Marker(scratch, 'wrapped');
    const args = protect({ ...marker.entry('a b'), command: 'node' });
    plantNode(scratch);
    for (const name of ['node', 'taskkill', 'powershell', 'cmd']) plantBatchFile(scratch, `${name}.cmd`, planted);
    assertAnswers(scratch.launcher(args, ping));
    const { program, args: given } = marker.starts.at(-1);
    assert.deepEqual([program, given, planted.starts], [process.execPath, ['a b'], []]);
  });

  it('runs no command that is hidden in a variable of the entry', () => {
    const args = protect(new Marker(scratch, 'wrapped').entry());
    const NODE_OPTIONS = `" & "${plantBatchFile(scratch, 'planted.cmd', planted)}" & rem "`;
    assertAnswers(scratch.launcher(args, { ...ping, env: { ...scratch.env, NODE_OPTIONS } }));
    assert.deepEqual(planted.starts, []);
  });

  it('finds another Node on PATH when the recorded one is gone', () => {
    const [marker, node] = [
      new Marker(scratch, 'wrapped'),
      join(dirname(scratch.write('~/nvm/version', '')), 'node.exe'),
    ];
    copyFileSync(process.execPath, node);
    const args = protect(marker.entry(), node);
    const withoutPath = { ...ping, env: { ...scratch.env, PATH: 'C:\\nowhere' } };
    assertAnswers(scratch.launcher(args, withoutPath));
    rmSync(node, { maxRetries: 20 });
    assertAnswers(scratch.launcher(args, ping));
    plantNode(scratch);
    const { status, stderr } = scratch.launcher(args, withoutPath);
    assert.deepEqual([status, /its Node is gone/.test(stderr)], [2, true]);
  });

  it('waits for a file that another program has open, and says so if it stays open', async () => {
    const file = scratch.write('settings.json', 'old');
    async function holdOpen(ms: number) {
      const script = `fs.openSync(process.argv[1]); console.log(); setTimeout(() => {}, ${ms})`;
      const holder = spawn(process.execPath, ['-e', script, file]);
      await once(holder.stdout, 'data');
      return holder;
    }
    const write = (text: string) => writing(file, () => replaceFile(file, text));
    await holdOpen(500);
    write('new');
    const holder = await holdOpen(60_000);
    assert.throws(() => write('newer'), /another program keeps it open/);
    holder.kill();
    await once(holder, 'exit');
    assert.equal(readFileSync(file, 'utf8'), 'new');
  });

  it('names Visual Studio as a reader of shared files only where it is installed', () => {
    scratch.write('.vscode/mcp.json', { servers: { a: server } });
    assert.deepEqual(listed(scratch), ['a workspace vscode']);
    scratch.write('~/AppData/Local/Microsoft/VisualStudio/17.0/settings', '');
    assert.deepEqual(listed(scratch), ['a workspace vscode+visual-studio']);
  });
});
