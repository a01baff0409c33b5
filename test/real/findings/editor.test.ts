import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { Scratch } from '../../support/scratch';
import { githubToken } from '../../unit/audit/support';

const saved = `{
  // Shared with the team.
  "servers": {
    "github": {
      "command": "node",
      "args": ["github.js"],
      "env": { "GITHUB_TOKEN": "${githubToken}" }
    },
    "notes": {
      "command": "bash",
      "args": ["-c", "node notes.js --title 'My notes'"]
    }
  }
}
`;

describe('findings in the editor', () => {
  const scratch = new Scratch();
  const file = scratch.path('.vscode/mcp.json');
  before(() => {
    scratch.write(file, saved);
    for (const name of ['github', 'notes']) scratch.approve(name);
  });
  const editor = useEditor(scratch, { settings: { 'files.autoSave': 'off' } });

  const problems = () =>
    editor.evaluate((vscode, path) => {
      const document = vscode.workspace.textDocuments.find(({ uri }) => uri.fsPath === path);
      const ours = vscode.languages
        .getDiagnostics(vscode.Uri.file(path))
        .filter(({ source }) => source === 'MCP Latch');
      return ours.map(({ code, range, message }) => (code ? `${code} ${document?.getText(range) ?? ''}` : message));
    }, file);
  const showsProblems = (expected: string[]) =>
    eventuallyPasses(async () => assert.deepEqual((await problems()).sort(), expected));
  const text = () => editor.evaluate((vscode) => vscode.window.activeTextEditor!.document.getText());
  async function select(wanted: string) {
    await editor.evaluate(
      async (vscode, [path, wanted]) => {
        const shown = await vscode.window.showTextDocument(vscode.Uri.file(path));
        const start = shown.document.getText().indexOf(wanted);
        shown.selection = new vscode.Selection(
          shown.document.positionAt(start),
          shown.document.positionAt(start + wanted.length),
        );
      },
      [file, wanted],
    );
    await editor.statusBar(`(${wanted.length} selected)`);
  }
  async function quickFix(at: string, title: string) {
    await select(at);
    await editor.command('editor.action.quickFix');
    await editor.page.locator('.action-widget .monaco-list-row', { hasText: title }).waitFor();
    await editor.screenshot(`quick-fix-${title.split(' ')[0].toLowerCase()}`);
    await editor.page.keyboard.press('Enter');
  }
  const [secret, shell] = [`literal-secret ${githubToken}`, "shell-command node notes.js --title 'My notes'"];

  it('lists the findings of a file that is not open', async () => {
    await showsProblems(['literal-secret ', 'shell-command ']);
  });

  it('follows typing before the file is saved, and leaves the approval alone', async () => {
    await editor.command('workbench.actions.view.problems');
    await select('node');
    await editor.page.keyboard.type('sudo');
    await showsProblems(['elevated-launcher sudo', secret, shell]);
    await editor.page.locator('.markers-panel', { hasText: 'as an administrator' }).waitFor();
    await editor.screenshot('problems');
    assert.equal(readFileSync(file, 'utf8'), saved);
    assert.equal(scratch.cli(['check']).status, 0);

    await editor.command('workbench.action.files.revert');
    await showsProblems([secret, shell]);
  });

  it('replaces a secret with a password input', async () => {
    await quickFix(githubToken, 'Ask for the secret');
    await showsProblems([shell]);
    assert.match(
      await text(),
      /Shared with the team[^]*"GITHUB_TOKEN": "\$\{input:github-token\}"[^]*"password": true/,
    );
  });

  it('turns a shell string into an argument array', async () => {
    await quickFix('notes.js', 'Use an argument array');
    await showsProblems([]);
    assert.match(await text(), /"command": "node",\s+"args": \["notes.js", "--title", "My notes"\]/);
    await editor.command('workbench.action.files.revert');
  });

  it('exports a brief with no secret or home path', async () => {
    await editor.palette('MCP Latch: Export Assessment Brief');
    const brief = await eventually(async () => /^# MCP assessment brief[^]*/.exec(await text())?.[0] ?? false);
    assert.match(brief, /\| high \| literal-secret \| `github` \|/);
    for (const hidden of [githubToken, scratch.root]) assert.ok(!brief.includes(hidden));
    await editor.command('workbench.action.closePanel');
    await editor.command('markdown.showPreview');
    await editor.webview('table');
    await editor.screenshot('brief');
  });
});
