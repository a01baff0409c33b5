import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { eventually, useEditor } from '../../support/editor';
import { approversOf, pair } from '../../support/pairing';
import { cliPath, Scratch } from '../../support/scratch';
import { PanelView } from './panel';

describe('the review of one server', () => {
  const [scratch, colleague] = [new Scratch(), new Scratch()];
  const token = 'ghp_' + 'Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3';
  function declare(home: Scratch, mode: string) {
    const notes = { command: 'sudo', args: ['notes', 'two words'], env: { MODE: mode, GITHUB_TOKEN: token } };
    home.write('.vscode/mcp.json', { servers: { notes } });
    home.write('.cursor/mcp.json', { mcpServers: { notes } });
  }
  function succeeds(home: Scratch, ...args: string[]) {
    const { status, stderr } = home.cli(args);
    assert.equal(status, 0, stderr);
  }

  before('approve it through an export', () => {
    for (const home of [scratch, colleague]) declare(home, 'fast');
    for (const { id } of colleague.scan().servers) colleague.approve(id);
    succeeds(colleague, 'approvals', 'export', '--output', 'approvals.json');
    const { key, code } = approversOf(colleague).commandLine;
    succeeds(scratch, 'approvers', 'trust', key, '--label', 'Colleague', '--code', code);
    succeeds(scratch, 'approvals', 'import', colleague.path('approvals.json'), '.');
  });
  const editor = useEditor(scratch);

  async function onTerminal() {
    const line = `exec '${process.execPath}' '${cliPath}' review`;
    const terminal = spawn('script', ['-qec', line, '/dev/null'], { cwd: scratch.project, env: scratch.env });
    let screen = '';
    terminal.stdout.on('data', (chunk) => (screen += chunk));
    await eventually(() => screen.includes(' > ')).finally(() => terminal.kill());
    return screen;
  }

  it('says the same on the terminal, in the dialog and in the panel', async () => {
    await pair(editor, scratch);
    declare(scratch, 'slow');
    await editor.notification('Review the changed MCP server');
    await editor.startServer('notes');
    const dialog = await editor.dialog('"notes"');
    await editor.screenshot('one review dialog');
    await dialog.click('Review');
    const panel = await new PanelView(editor).find('server');
    await editor.screenshot('one review card');

    const texts = { terminal: await onTerminal(), dialog: dialog.text, panel: await panel.text() };
    for (const [where, text] of Object.entries(texts)) {
      for (const part of [
        /sudo\s+notes\s+"two words"/,
        /env\.MODE:?\s+slow/,
        /Changed since a shared approval of \d{4}-\d\d-\d\d\./,
        /env\.MODE\W+fast\W+slow/,
        /high:\s+.*"sudo"/i,
        /\.vscode\/mcp\.json:\d/,
        /This server runs code on this machine with your rights\./,
      ])
        assert.match(text, part, `${where} lacks ${part}:\n${text}`);
      assert(!text.includes(token), where);
    }
    // The dialog is about the one entry that is being launched. Elsewhere its copy is decided with it.
    for (const text of [texts.terminal, texts.panel]) assert.match(text, /\.cursor\/mcp\.json:\d/);
  });
});
