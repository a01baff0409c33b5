import assert from 'node:assert/strict';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { Marker } from '../../support/marker';
import { pair } from '../../support/pairing';
import { Scratch } from '../../support/scratch';
import { cancelOpeningDialog, PanelView, stored } from './panel';
import { commit, git } from './showcase';

describe('deciding in the panel', () => {
  const scratch = new Scratch();
  const marker = new Marker(scratch, 'files');
  const token = 'ghp_' + 'Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3';
  const servers: Record<string, object> = {
    files: marker.entry('--root', 'docs'),
    tracker: { command: 'tracker', env: { GITHUB_TOKEN: token, NODE_OPTIONS: '--require ./hook.js' } },
    shared: { command: 'shared', args: ['two words', "it's"] },
    script: { command: 'node', args: ['server.js'] },
  };
  const declare = (changes = {}) => scratch.write('.vscode/mcp.json', { servers: Object.assign(servers, changes) });
  before(() => {
    declare();
    scratch.write('server.js', '// one');
    scratch.write('.cursor/mcp.json', { mcpServers: { shared: servers.shared } });
    git(scratch, 'init', '--quiet');
    commit(scratch, 'Add servers');
  });
  const editor = useEditor(scratch);
  const panel = new PanelView(editor);
  const verdict = (pattern: RegExp) => panel.shows(pattern, '.verdict');
  before(async () => {
    await cancelOpeningDialog(editor);
    await pair(editor, scratch);
  });

  it('counts what needs a decision on the shield before the panel has been opened', async () => {
    const shield = editor.page.locator('.activitybar .action-item', { has: editor.page.getByLabel(/^MCP Latch/) });
    await eventuallyPasses(async () => assert.equal(await shield.locator('.badge-content').innerText(), '4'));
    await shield.click();
    await panel.find('list');
  });

  it('jumps from a row to its line, where a code lens and a diagnostic lead back to its review', async () => {
    const { line } = scratch.scan().servers.find(({ name }) => name === 'tracker');
    await panel.row('tracker').getByText(`.vscode/mcp.json:${line}`).click();
    await eventuallyPasses(async () =>
      assert.equal(await editor.evaluate((vscode) => vscode.window.activeTextEditor?.selection.start.line), line - 1),
    );
    const marked = () =>
      editor.evaluate((vscode) =>
        vscode.languages
          .getDiagnostics(vscode.window.activeTextEditor.document.uri)
          .filter(({ message }) => message.includes('needs your review'))
          .map(({ range }) => vscode.window.activeTextEditor.document.getText(range)),
      );
    await eventuallyPasses(async () =>
      assert.deepEqual(await marked(), ['"files"', '"tracker"', '"shared"', '"script"']),
    );
    await editor.page.getByText('Review new server').first().click();
    await panel.shows(/^files$/, 'h1');
  });

  it('releases a held launch when Approve is clicked, and records both', async () => {
    await editor.statusBar('MCP: blocking');
    await editor.startServer('files');
    await (await editor.dialog('files')).click('Review');
    await verdict(/New/);
    assert.deepEqual(marker.starts, []);
    await panel.click('Approve');
    await eventually(() => marker.starts.length === 1);
    await panel.shows(/Launch allowed[^]*Approved/, '.history');
    await editor.stopServer('files');
  });

  it('shows what changed and which commit changed it', async () => {
    await panel.list();
    declare({ files: marker.entry('--root', 'docs/../secrets') });
    const hash = commit(scratch, 'Widen the root');
    declare({ other: { command: 'other' } });
    commit(scratch, 'Add another server');
    await panel.row('other').waitFor();
    await panel.server('files');
    await panel.shows(new RegExp(`approval of \\d{4}-\\d\\d-\\d\\d[^]*Commit ${hash} by Example Bot.*Widen the root`));
    assert.equal(await panel.text('.change-label'), 'args[3]');
    assert.deepEqual(await panel.frame.locator('ins').allTextContents(), ['/../secrets']);
  });

  it('denies one change and leaves the earlier approval valid', async () => {
    await panel.click('Deny Change');
    await verdict(/Denied\s+You denied this change/);
    declare({ files: marker.entry('--root', 'docs') });
    await verdict(/Approved/);
  });

  it('approves no version that arrived while the page was open until it is acknowledged', async () => {
    declare({ files: marker.entry('--root', 'src') });
    await panel.shows(/arrived while the page was open/);
    assert(await panel.button('Approve').isDisabled());
    await panel.click('I Have Read It');
    await panel.shows(/not committed/);
  });

  it('keeps both versions approved on request', async () => {
    await panel.checkbox('Keep both versions approved').click();
    await panel.click('Approve');
    await verdict(/Approved/);
    declare({ files: marker.entry('--root', 'docs') });
    await stored(scratch, 'files', 'approved');
  });

  it('denies every version, and forgets that on Reset', async () => {
    declare({ files: marker.entry('--root', 'a') });
    await panel.click('Deny Every Version');
    await verdict(/You denied it/);
    declare({ files: marker.entry('--root', 'b') });
    await panel.shows(/--root b/, '.command');
    await verdict(/Denied/);
    await panel.click('Reset…');
    await (await editor.dialog(/Forget/)).click('Reset');
    await verdict(/New/);
    await stored(scratch, 'files', 'new');
    assert.equal(marker.starts.length, 1);
  });

  it('decides one declaration in two clients’ files with one click, and names both files', async () => {
    await panel.server('shared');
    await panel.shows(/\.vscode\/mcp\.json:\d+[^]*\.cursor\/mcp\.json:\d+/, '.sources');
    await panel.click('Approve');
    await stored(scratch, 'shared', 'approved', 'approved');
  });

  it('copies the command, quoted for a shell', async () => {
    await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await panel.click('Copy command');
    await eventuallyPasses(async () =>
      assert.equal(await editor.evaluate((vscode) => vscode.env.clipboard.readText()), `shared 'two words' 'it'\\''s'`),
    );
  });

  it('sends a secret to the webview only once it is revealed, and never masks what loads code', async () => {
    await panel.frame.evaluate(`window.received = ''; addEventListener('message', ({ data }) => (received += data))`);
    await panel.server('tracker');
    await panel.shows(/GITHUB_TOKEN\s+••••••\s+env.NODE_OPTIONS\s+--require \.\/hook\.js/);
    const received = await panel.frame.evaluate<string>('received');
    assert(received.includes('hook.js') && !received.includes(token));
    await panel.click('Reveal Secrets');
    await panel.shows(new RegExp(token));
    await panel.server('tracker');
    assert(!(await panel.text()).includes(token));
  });

  it('shows a finding’s remedy, and dismisses it only with a reason', async () => {
    await panel.frame.locator('.finding', { hasText: 'NODE_OPTIONS' }).locator('summary').click();
    await panel.shows(/code-loading-variable/);
    await panel.click('Dismiss…');
    assert(await panel.button('Dismiss').isDisabled());
    await panel.frame.getByLabel('Why is this acceptable?').fill('Our own tracing hook');
    await panel.click('Dismiss');
    await panel.frame.getByText('1 dismissed').click();
    await panel.shows(/Your reason: Our own tracing hook/);
    const { findings } = scratch.scan().servers.find(({ name }) => name === 'tracker');
    assert(!findings.some(({ rule }) => rule === 'code-loading-variable'));
  });

  it('follows the command line, badges a changed script, and holds it on request', async () => {
    await panel.list();
    scratch.approve('script');
    scratch.write('server.js', '// two');
    await eventuallyPasses(async () =>
      assert.match(await panel.row('script').innerText(), /Approved[^]*script changed/),
    );
    await editor.begin('mcpLatch.openSettings');
    await editor.pick(/^script/);
    await panel.checkbox('Hold for review when server.js changes').click();
    await verdict(/Changed/);
    await stored(scratch, 'script', 'changed');
  });

  it('shows a decision made in another window', async () => {
    await panel.list();
    const second = await editor.newWindow(scratch.project);
    await cancelOpeningDialog(second);
    const secondPanel = await new PanelView(second).open();
    await secondPanel.server('other');
    await secondPanel.click('Deny');
    await eventuallyPasses(async () => assert.match(await panel.row('other').innerText(), /Denied/));
    await second.close();
  });

  it('filters by text, status and client', async () => {
    const lists = (...names) => eventuallyPasses(async () => assert.deepEqual(await panel.names(), names));
    await lists('script', 'tracker', 'files', 'shared', 'other');
    await panel.frame.getByLabel('Filter servers').fill('SERVER.JS node');
    await lists('script');
    await panel.click('Clear Filter');
    await panel.click('Filter by status and client');
    await panel.frame.getByLabel('Status', { exact: true }).selectOption('Denied');
    await lists('other');
    await panel.click('Clear Filter');
    await panel.frame.getByLabel('Client', { exact: true }).selectOption('Cursor');
    await lists('shared');
    await panel.click('Clear Filter');
  });

  it('lists an unreadable config as an error beside the other servers', async () => {
    scratch.write('.gemini/settings.json', '{ "mcpServers": ');
    await panel.shows(/\.gemini\/settings\.json:1/, '.notice-error');
    assert.equal((await panel.names()).length, 5);
  });
});
