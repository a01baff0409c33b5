import assert from 'node:assert/strict';
import { packageRequest } from '../../../src/launch/package-request';
import { lockSentence } from '../../../src/presentation/locking';
import { noteEditor } from '../../../src/scan/editor-notes';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';

const read = (line: string | string[]) => packageRequest(typeof line === 'string' ? line.split(' ') : line);

describe('the package that a command asks for', () => {
  for (const [line, manager, program, args] of [
    ['npx -y srv --port 1', 'npm', undefined, ['--port', '1']],
    ['/usr/bin/npx --registry https://example.com srv -- a', 'npm', undefined, ['--', 'a']],
    ['npx -p srv -p other tool a', 'npm', 'tool', ['a']],
    ['npm exec --yes -- srv --flag', 'npm', undefined, ['--flag']],
    ['npm exec srv a -- --flag', 'npm', undefined, ['a', '--flag']],
    ['pnpm dlx --allow-build esbuild srv a', 'pnpm', undefined, ['a']],
    ['bun x srv a', 'bun', undefined, ['a']],
    ['uvx --python 3.12 --with extra srv -w', 'uv', undefined, ['-w']],
    ['uv tool run --from srv tool a', 'uv', 'tool', ['a']],
    [['cmd', '/c', 'npx', '-y', 'srv', 'C:\\My Notes'], 'npm', undefined, ['C:\\My Notes']],
    [['C:\\Windows\\cmd.exe', '/d', '/c', 'npx.cmd -y srv "a b"'], 'npm', undefined, ['a b']],
  ] as const) {
    it(`is read from ${[line].flat().join(' ')}`, () => {
      const request = read(line);
      assert.deepEqual([request.manager, request.packages[0].name, request.program], [manager, 'srv', program]);
      assert.deepEqual(request.args, args);
    });
  }

  it('has the variables that cmd.exe would fill in', () => {
    const { args } = packageRequest(['cmd', '/c', 'npx', 'srv', '%AppData%\\a', '%NO%'], { APPDATA: 'C:' });
    assert.deepEqual(args, ['C:\\a', '%NO%']);
  });

  it('is the same whatever the arguments, and another for another version or manager', () => {
    const keys = ['npx srv a', 'npm exec -y srv', 'cmd /c npx srv b', 'npx srv@2', 'bunx srv'].map(
      (line) => read(line).key,
    );
    assert.deepEqual(
      keys.map((key) => keys.indexOf(key)),
      [0, 0, 0, 3, 4],
    );
  });
});

describe('what a review says of downloaded code', () => {
  function sentenceFor(entry: object, file = '.vscode/mcp.json', editor?: object) {
    const scratch = new Scratch();
    if (editor) noteEditor(scratch.machine, { settingsFile: 'settings.json', ...editor });
    scratch.write(file, { [file.includes('vscode') ? 'servers' : 'mcpServers']: { a: entry } });
    const [{ locking }] = assessAll(scratch);
    return locking && lockSentence(locking, false);
  }
  const entryOf = (line: string) => ({ command: line.split(' ')[0], args: line.split(' ').slice(1) });

  it('is nothing where there is none', () => {
    for (const line of ['node server.js', 'npx ./local', `docker run image@sha256:${'0'.repeat(64)}`])
      assert.equal(sentenceFor(entryOf(line)), undefined, line);
  });

  for (const [line, reason] of [
    ['docker run -i image:1.2', /publishes the image/],
    ['npx -y github:owner/repository#main', /git repository/],
    ['uvx --from git+https://example.com/a.git a', /git repository/],
    ['npx -y srv@${env:VERSION}', /only a plain/],
    ['npx -p srv -c srv', /only a plain/],
    ['npm exec srv --flag', /only a plain/],
    ['cmd /c npx srv & other', /only a plain/],
    ['env A=1 npx srv', /only a plain/],
    ['uv run --with srv main.py', /only a plain/],
    ['uvx --env-file .env srv', /only a plain/],
    ['pipx run srv', /only a plain/],
  ] as const) {
    it(`is that ${line} is not locked`, () => {
      assert.match(sentenceFor(entryOf(line)), /^Not locked: /);
      assert.match(sentenceFor(entryOf(line)), reason);
    });
  }

  it('names each client that would start the command past the lock', () => {
    const npx = entryOf('npx -y srv');
    assert.match(sentenceFor(npx, '~/.claude.json'), /^Approving locks [^.]*\.$/);
    assert.match(sentenceFor({ ...npx, command: '/usr/bin/npx' }, '~/.claude.json'), /Not locked in Claude Code\.$/);
    assert.match(sentenceFor({ ...npx, env: { PATH: '/bin' } }, '~/.claude.json'), /Not locked in Claude Code\.$/);
    assert.match(sentenceFor(npx, '~/.cursor/mcp.json'), /Not locked in Cursor\.$/);
    for (const editor of [{ isLocal: true }, { isLocal: false, chatsThere: true }])
      assert.match(sentenceFor(npx, undefined, editor), /Not locked in VS Code agent host\.$/);
  });
});
