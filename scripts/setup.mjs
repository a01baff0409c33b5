// Installs the packaged extension into the first editor on PATH, then sets up blocking.
import spawn from 'cross-spawn';

const editors = ['code', 'code-insiders', 'cursor', 'codium', 'windsurf', 'code-server'];

const installedIn = editors.find(
  (editor) =>
    spawn.sync(editor, ['--install-extension', 'mcp-latch.vsix', '--force'], { stdio: 'inherit' }).status === 0,
);
console.log(
  installedIn
    ? `\nInstalled MCP Latch with "${installedIn}". Reload the editor's window to start it.\n`
    : `\nNo editor on PATH could install the extension (tried ${editors.join(', ')}).\n` +
        'In VS Code, run "Extensions: Install from VSIX..." and choose mcp-latch.vsix in this folder.\n',
);

// Without a terminal nobody can agree to its edits. What either command finds is no failure of the install.
spawn.sync(process.execPath, ['dist/cli.js', process.stdin.isTTY ? 'setup' : 'scan'], { stdio: 'inherit' });
