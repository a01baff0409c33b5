import assert from 'node:assert/strict';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { pair } from '../../support/pairing';
import { Scratch } from '../../support/scratch';
import { cancelOpeningDialog, PanelView, stored, themes } from './panel';
import { writeShowcase } from './showcase';

describe('the panel for everyone', () => {
  const scratch = new Scratch();
  before(() => writeShowcase(scratch));
  const editor = useEditor(scratch);
  const panel = new PanelView(editor);
  const refusals: string[] = [];
  before(async () => {
    editor.page.on('console', (message) => {
      const isOurs = message.location().url.includes('/dist/webview/') || message.text().includes('style-src');
      if (isOurs && message.type() === 'error') refusals.push(message.text());
    });
    await cancelOpeningDialog(editor);
    await pair(editor, scratch);
    await panel.open();
  });

  const pages = {
    list: () => panel.list(),
    changed: () => panel.server('notes'),
    approved: () => panel.server('database'),
    review: () => editor.command('mcpLatch.review').then(() => panel.page('review')),
    import: async () => {
      await editor.command('mcpLatch.import');
      await panel.checkbox('tickets').click();
      await panel.shows(/TICKETS_TOKEN/);
    },
  };

  for (const theme of Object.keys(themes)) {
    it(`gives axe-core nothing to find, and fits 260 px, in the ${theme} theme`, async () => {
      await panel.setTheme(theme);
      await panel.setWidth(260);
      for (const [name, show] of Object.entries(pages)) {
        await show();
        await editor.page.mouse.move(0, 0);
        assert.deepEqual(await panel.violations(), [], name);
        assert(!(await panel.scrollsSideways()), name);
      }
    });
  }

  describe('by keyboard alone', () => {
    const press = (key: string) => editor.page.keyboard.press(key);
    const focusIs = (text: RegExp) => eventuallyPasses(async () => assert.match(await panel.focused(), text));
    const activate = (name: string | RegExp) => panel.tabTo(name).then(() => press('Enter'));
    async function palette(title: string) {
      await press('F1');
      const input = editor.page.locator('.quick-input-widget:visible .quick-input-box input');
      await input.waitFor();
      await input.pressSequentially(`MCP Latch: ${title}`);
      await eventually(async () => (await editor.choices())[0]?.includes(title));
      await press('Enter');
    }

    it('opens the review where Enter approves nothing, denies one server and approves others together', async () => {
      await palette('Review Pending Servers');
      await focusIs(/^Review 5 servers/);
      await press('Enter');
      await activate('Deny');
      await stored(scratch, 'installer', 'denied');
      await stored(scratch, 'notes', 'changed');
      await panel.tabTo('fetch');
      await press('Space');
      await activate('Approve 2 Servers');
      await stored(scratch, 'tickets', 'approved');
      await stored(scratch, 'fetch', 'new');
    });

    it('walks the list, reads a diff, approves and resets', async () => {
      await press('Escape');
      await panel.page('list');
      await panel.tabTo(/^Needs review/);
      await press('ArrowDown');
      await focusIs(/^notes/);
      await press('Enter');
      await panel.shows(/What changed/i);
      await activate('Approve');
      await stored(scratch, 'notes', 'approved');
      await activate('Reset…');
      await (await editor.dialog(/Forget/)).press('Enter');
      await stored(scratch, 'notes', 'new');
      await focusIs(/./);
      await press('Escape');
      await focusIs(/^notes New/);
    });

    it('imports', async () => {
      await palette('Import from IDE Config');
      await focusIs(/^Import into/);
      await panel.tabTo('tickets');
      await press('Space');
      await panel.shows(/TICKETS_TOKEN/);
      await activate('Import 1 Server');
      await stored(scratch, 'tickets', 'new', 'approved');
    });
  });

  describe('given hostile text', () => {
    const markup = '<img src=x onerror=alert(1)><b>bold</b> [link](https://example.com) $(alert)';
    const name = `${markup}\u001b[31m\u202egpj.exe`;
    const shownName = `${markup}⟨U+001B⟩[31m⟨U+202E⟩gpj.exe`;
    const long = Array.from({ length: 2900 }, (_, index) => `w${index}`.padEnd(6, '-')).join('/');
    const declare = (last: string) =>
      scratch.write('.vscode/mcp.json', {
        servers: { [name]: { command: 'tool', args: [name, `a${' '.repeat(300)}b`, last], env: { [name]: name } } },
      });
    const foreignElements = () =>
      panel.frame.locator('main :is(img, a, script, .codicon-alert), b:text-is("bold")').count();

    it('shows a name and arguments whole, as plain text, above the Approve button', async () => {
      assert(long.length > 20_000);
      declare(long);
      await panel.server(shownName);
      assert.equal(await panel.frame.locator('h1').textContent(), shownName);
      const words = await panel.frame.locator('.word').allTextContents();
      assert.deepEqual(words, ['tool', `"${shownName}"`, '"a⟨300 spaces⟩b"', long]);
      assert.equal(await panel.frame.locator('dd').last().textContent(), shownName);
      assert.equal(await foreignElements(), 0);
      assert(!(await panel.scrollsSideways()));
      const [word, approve] = [
        await panel.frame.locator('.word').last().boundingBox(),
        await panel.button('Approve').boundingBox(),
      ];
      assert(word.height > 5000 && approve.y > word.y + word.height);
      await editor.screenshot('panel hostile');
    });

    it('points out one changed word in a long argument, unless the earlier one was masked', async () => {
      await panel.click('Approve');
      await panel.shows(/Approved/, '.verdict');
      const path = (word: string) => `${'/notes'.repeat(30)}/${word}${'/files'.repeat(30)}`;
      declare(path('server'));
      await panel.shows(/earlier value was not stored/, '.change');
      await panel.click('I Have Read It');
      await panel.click('Approve');
      await panel.shows(/Approved/, '.verdict');
      declare(path('evil'));
      await panel.shows(/unchanged characters.*evil.*unchanged characters/s, '.side-after');
      assert.deepEqual(await panel.frame.locator('del, ins').allTextContents(), ['server', 'evil']);
      await editor.screenshot('panel hostile diff');
    });

    it('shows an error as plain text', async () => {
      const key = JSON.stringify(name);
      scratch.write('.cursor/mcp.json', `{ "mcpServers": { ${key}: { "command": "a" }, ${key}: { "command": "b" } } }`);
      await panel.list();
      await eventuallyPasses(async () => assert((await panel.text('.notice-error')).includes(shownName)));
      assert.equal(await foreignElements(), 0);
      assert.deepEqual(await panel.violations(), []);
      await editor.screenshot('panel hostile list');
    });
  });

  describe('its content security policy', () => {
    it('was never violated, and does refuse an inline style', async () => {
      assert.deepEqual(refusals, []);
      await panel.frame.evaluate(
        `document.head.append(Object.assign(document.createElement('style'), { textContent: 'p {}' }))`,
      );
      await eventually(() => refusals.length === 1);
    });
  });
});
