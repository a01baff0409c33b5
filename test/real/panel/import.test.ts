import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { Marker } from '../../support/marker';
import { readRecord, writeRecord } from '../../support/records';
import { Scratch } from '../../support/scratch';
import { contentsOf } from '../../unit/faults/support';
import { PanelView } from './panel';

describe('a machine with no servers, and Import from IDE Config', () => {
  const scratch = new Scratch();
  const marker = new Marker(scratch, 'imported');
  const token = 'ghp_' + 'Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3';
  const editor = useEditor(scratch, { env: { GREETING: 'hello' } });
  const panel = new PanelView(editor);

  it('says where it looked, and on which machine', async () => {
    await panel.open();
    await panel.frame.getByText('In this workspace').click();
    await panel.frame.getByText('In your home folder').click();
    const machine = await editor.evaluate(() => process.getBuiltinModule('os').hostname());
    await panel.shows(
      new RegExp(`No MCP server is declared on ${machine}[^]*\\.vscode/mcp\\.json[^]*~/\\.claude\\.json`),
    );
    assert.deepEqual(await panel.violations(), []);
    await editor.screenshot('panel empty');
  });

  it('has a walkthrough of three steps', async () => {
    const steps = editor.page.locator('.getting-started-step .step-title');
    await eventuallyPasses(
      async () => {
        await editor.command('workbench.action.openWalkthrough', 'mcp-latch.mcp-latch#start');
        assert.deepEqual(await steps.allInnerTexts(), ['Review your servers', 'Catch a change', 'Confine a server']);
      },
      { interval: 1000 },
    );
    await editor.webview('svg text');
    await editor.screenshot('panel walkthrough');
    await editor.command('workbench.action.closeAllEditors');
  });

  it('previews the converted entry, and writes nothing yet', async () => {
    const greeter = { ...marker.entry(), env: { MARKER_GREETING: '${GREETING}' } };
    const github = {
      command: 'github-mcp',
      env: { GITHUB_TOKEN: token, THEME: 'teal', DB: 'mysql://app:x/Gr33n@db/shop' },
    };
    scratch.write('~/.claude.json', { mcpServers: { greeter, github } });
    scratch.write('.vscode/mcp.json', '{\n  // Ours.\n  "servers": {}\n}\n');
    await panel.row('greeter').waitFor();
    await editor.page.getByRole('button', { name: 'Import from IDE Config' }).click();
    await panel.frame.getByLabel('Add to').selectOption('Workspace: .vscode/mcp.json');
    await panel.checkbox('github').click();
    await panel.shows(/"GITHUB_TOKEN": "\$\{input:github-github-token\}"/);
    assert.doesNotMatch(readFileSync(scratch.path('.vscode/mcp.json'), 'utf8'), /github/);
  });

  it('asks about each value that may be a secret, and copies only one that is ticked', async () => {
    assert.doesNotMatch(await panel.text(), /teal|Gr33n/);
    assert(await panel.checkbox(/^Copy the value of GITHUB_TOKEN/).isDisabled());
    await panel.checkbox(/^Copy the value of THEME/).click();
    await panel.shows(/"THEME": "teal"/);
    assert.deepEqual(await panel.violations(), []);
    await editor.screenshot('panel import questions');
  });

  it('keeps comments, leaves the secret out of the workspace, and approves nothing', async () => {
    await panel.click('Import 1 Server');
    await panel.page('review');
    const text = readFileSync(scratch.path('.vscode/mcp.json'), 'utf8');
    assert.match(text, /\/\/ Ours\.[^]*"github"[^]*"password": true/);
    assert(!text.includes(token) && !text.includes('Gr33n'));
    assert.deepEqual(
      scratch.scan().servers.map(({ status }) => status),
      ['new', 'new', 'new'],
    );
  });

  it('imports into the user’s config an entry that VS Code starts, once approved, with its variable expanded', async () => {
    await panel.open('mcpLatch.import');
    await panel.checkbox('greeter').click();
    await panel.click('Import 1 Server');
    await panel.page('review');
    const file = join(editor.userFolder, 'mcp.json');
    assert(existsSync(file));
    await panel.click(/^Approve \d Servers$/);
    await eventually(() => scratch.scan().servers.find((server) => server.file === file).status === 'approved');
    await editor.reload();
    await editor.statusBar('MCP: blocking');
    await editor.startServer(editor.userServerId('greeter'));
    await eventuallyPasses(() => assert.equal(marker.starts[0]?.env.MARKER_GREETING, 'hello'));
  });

  describe('a password that nothing marks as one', () => {
    const [first, second, inUrl] = ['Gr33nTree77', 'Or4ngeSky42', 'Bl4ckPond19'];
    const declare = (password: string) =>
      scratch.write('.mcp.json', {
        mcpServers: {
          shop: { command: 'npx', args: ['shop-mcp', password] },
          wiki: { type: 'http', url: `https://wiki.example.com/mcp?token=${inUrl}` },
        },
      });
    const shop = () => scratch.scan().servers.find(({ name }) => name === 'shop');

    it('is shown by the review alone, and kept by no decision, dismissal or log', async () => {
      declare(first);
      await panel.open();
      await panel.list();
      await panel.row('shop').waitFor();
      assert.doesNotMatch(await panel.text(), new RegExp(`${first}|${inUrl}`));
      await panel.server('wiki');
      await panel.shows(/token=••••••/);
      await editor.screenshot('panel masked URL');
      await panel.click('Reveal Secrets');
      await panel.shows(new RegExp(inUrl));

      await panel.server('shop');
      await panel.shows(new RegExp(first));
      await panel.frame.locator('.finding', { hasText: 'no exact version' }).locator('summary').click();
      await panel.click('Dismiss…');
      await panel.frame.getByLabel('Why is this acceptable?').fill(`Only ${first} opens it`);
      await panel.click('Dismiss');
      await panel.shows(/1 dismissed/);
      await panel.click('Approve');
      await eventually(() => shop().status === 'approved');

      declare(second);
      await panel.server('shop');
      await panel.shows(/args\[1\][^]*earlier value was not stored/);
      await editor.screenshot('panel masked change');
      const ours = Object.entries(contentsOf(scratch.home)).filter(([name]) => /mcp.latch|settings\.json/i.test(name));
      const holders = ours.filter(([, text]) => [first, second, inUrl].some((password) => text.includes(password)));
      assert.deepEqual(
        holders.map(([name]) => name),
        [],
      );
    });

    it('is looked for at the next start in a record that the editor signed as 0.1.0 does', async () => {
      declare(first);
      const { isMasked, ...unmarked } = readRecord(scratch, 'shop');
      writeRecord(scratch, 'shop', unmarked);
      await editor.reload();
      assert(isMasked);
      await eventually(() => readRecord(scratch, 'shop').isMasked === true);
      assert.equal(readRecord(scratch, 'shop').approver, unmarked.approver);
      assert.deepEqual([shop().status, shop().dismissed.length], ['approved', 1]);
    });
  });
});
