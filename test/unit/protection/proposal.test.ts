import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { defaultProtection } from '../../../src/approval/protection';
import { adapted } from '../../../src/protection/needs/known-servers';
import { propose } from '../../../src/protection/needs/proposal';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

// Nothing here starts, connects or resolves.
describe('what is proposed for a server', () => {
  const scratch = new Scratch();
  const { machine, home, project } = scratch;
  const startOf = (args: string[], declared = {}, command = 'npx') => ({
    command,
    args,
    cwd: project,
    inherited: {},
    declared,
  });
  const proposal = (start, { current = defaultProtection, isForEveryProject = false } = {}) =>
    propose(start, current, {
      machine,
      folders: [project],
      withNoProject: isForEveryProject ? { ...start, cwd: home } : undefined,
    });
  const folderInHome = (name: string) => dirname(scratch.write(`~/${name}/file`, ''));
  const filesystem = '@modelcontextprotocol/server-filesystem';

  it('has the hosts and ports of its URLs, and none of what else they hold', () => {
    const { sentence } = proposal(
      startOf(
        ['--registry=https://registry.example.com', 'some-mcp', '--api=https://API.example.com/v1?key=Gr33nTree77'],
        {
          DATABASE_URL: 'postgresql://app:Gr33nTree77@127.0.0.1/shop',
          OTHER_URL: 'postgresql://app:123/xY9@db/shop',
          REDIS_HOST: 'localhost',
          REDIS_PORT: '6380',
          HOOK: `https://ghp_${'a1B2c3D4e5F6'.repeat(3)}.example.com/`,
          HTTPS_PROXY: 'http://proxy.example.com:3128',
          LINK: 'http://169.254.0.9/',
        },
      ),
    );
    assert.equal(sentence, 'Let it reach api.example.com, localhost:5432 and localhost:6380.');
  });

  it('reads the paths that it is given, writes those for output, and needs nothing once that is accepted', () => {
    const [docs, state] = [scratch.folder('project/docs'), folderInHome('state')];
    const start = startOf(['some-mcp', './docs', './absent'], { MEMORY_FILE_PATH: '~/state/memory.jsonl' });
    const { settings } = proposal(start);
    assert.deepEqual([settings.readPaths, settings.writePaths], [[docs], [state]]);
    assert.equal(proposal(start, { current: settings }).sentence, undefined);
  });

  itOnPosix('leaves out its own code', () => {
    const script = scratch.write('~/tools/server.js', '');
    assert.equal(proposal(startOf([script], {}, 'node')).sentence, undefined);
    const installed = scratch.write(`~/tools/node_modules/${filesystem}/index.js`, '');
    assert.deepEqual(proposal(startOf([installed], {}, 'node')).settings.writePaths, [project]);
  });

  it("has the project: this one for a repository's entry, and whichever is open for the user's own", () => {
    for (const args of [[filesystem], [filesystem, '.']]) {
      assert.deepEqual(proposal(startOf(args)).settings.writePaths, [project]);
      const { sentence, settings } = proposal(startOf(args), { isForEveryProject: true });
      assert.deepEqual([settings.writePaths, settings.writeProject], [[], true]);
      assert.equal(sentence, 'Let it read and write whichever project it is started in.');
    }
    const { writePaths, writeProject } = proposal(startOf([filesystem, project]), { isForEveryProject: true }).settings;
    assert.deepEqual([writePaths, writeProject], [[project], false]);
  });

  it('never has the home, credentials or our own files, and says so', () => {
    const files = [
      '~/.ssh/config',
      '~/.config/gh/hosts.yml',
      '~/.bashrc',
      '~/.mcp-latch/approvers.json',
      '~/.mcp-latch-servers/x',
    ];
    const written = [...files, '~/keys/deploy.pem', '~/keys/credentials.json', '.env', '.git/hooks/pre-push'].map(
      (file) => scratch.write(file, ''),
    );
    for (const path of ['~', home, dirname(home), '..', '~/.ssh', ...written]) {
      const { sentence, settings, leftOut } = proposal(startOf([filesystem, path]));
      assert.deepEqual([sentence, settings], [undefined, defaultProtection], path);
      assert.match(leftOut.join(), /^Not proposed: .*, which/, path);
    }
    assert.equal(proposal(startOf(['some-mcp'], { LOG_FILE: '~/new.log' })).sentence, undefined);
  });

  itOnPosix('goes by where a link leads, and has no folder of the system', () => {
    symlinkSync(folderInHome('.aws'), scratch.path('notes'));
    const { sentence, leftOut } = proposal(startOf([filesystem, './notes', '/', '/etc', '/tmp']));
    assert.deepEqual([sentence, leftOut.length], [undefined, 4]);
  });

  it('shows a name that could pass for more of the sentence as one item', () => {
    const folder = scratch.folder('project/a and\u202e b');
    assert.match(proposal(startOf([filesystem, folder])).sentence, /write ".*a and⟨U\+202E⟩ b"\.$/);
  });

  it("has Playwright's own browsers, to which the server is led only once they are granted", () => {
    const browsers = folderInHome(`${process.platform === 'darwin' ? 'Library/Caches' : '.cache'}/ms-playwright`);
    const start = startOf(['@playwright/mcp@latest']);
    assert.deepEqual(proposal(start).settings.readPaths, [browsers]);
    const envWith = (read) => adapted({ argv: [], env: {}, read }, { start, machine }).env;
    assert.deepEqual([envWith([]), envWith([browsers])], [{}, { PLAYWRIGHT_BROWSERS_PATH: browsers }]);
  });
});
