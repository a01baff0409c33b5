import assert from 'node:assert/strict';
import { eventually, useEditor } from '../../support/editor';
import { Home } from '../commands/home';
import { PanelView } from './panel';

describe('a client with no deny list, from the editor', () => {
  const home = new Home();
  const desktop = '~/.config/Claude/claude_desktop_config.json';
  const entry = (name: string) => home.json(desktop).mcpServers[name];
  const isLaunched = (name: string) => entry(name).args[0] === 'run';
  before(() => home.write(desktop, { mcpServers: { mail: home.marker.entry('mail') } }));
  const editor = useEditor(home);
  const panel = new PanelView(editor);

  it('is offered the edit right after Deny in the dialog', async () => {
    await (await editor.dialog('"mail"')).click('Deny');
    const offer = await editor.dialog('not blocked yet');
    await editor.screenshot('dialog stop in config');
    assert(!isLaunched('mail'));
    await offer.click('Stop It');
    await eventually(() => isLaunched('mail'));
    assert(!home.starts(entry('mail')));
  });

  it('is offered the launcher in the last step of the first review', async () => {
    home.write(desktop, { mcpServers: { mail: entry('mail'), notes: home.marker.entry('notes') } });
    await panel.open();
    await panel.server('notes');
    await panel.click('Approve');
    await eventually(() => home.servers().some(({ status }) => status === 'approved'));
    await panel.list();
    await panel.click('Finish Setup');
    await panel.checkbox('Start your servers in Claude Desktop through the launcher').click();
    await editor.screenshot('panel setup launcher');
    await panel.click('Apply');
    await eventually(() => isLaunched('notes'));
    assert(home.starts(entry('notes')));
  });

  it('is offered the edit right after Deny in the panel', async () => {
    const file = home.write('.cursor/mcp.json', { mcpServers: { tool: { command: 'tool' } } });
    await panel.page('list');
    await panel.server('tool');
    await panel.click('Deny');
    await (await editor.dialog('not blocked yet')).click('Stop It');
    await eventually(() => home.json(file).mcpServers.tool.command === 'disabled-by-mcp-latch:tool');
  });
});
