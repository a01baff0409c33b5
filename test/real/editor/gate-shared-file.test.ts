import assert from 'node:assert/strict';
import { eventually } from '../../support/editor';
import { isUnderWine } from '../../support/scratch';
import { GateFixture, handshakes } from './gate-fixture';

// Wine runs only VS Code 1.114, which does not read this file.
for (const version of isUnderWine ? [] : ['1.139', '1.151']) {
  describe(`a server in the folder's .mcp.json, in VS Code ${version}`, () => {
    const gate = new GateFixture({ version, env: { TOKEN: 'from the host' } });
    const { editor, scratch } = gate;
    const expands = version === '1.151';

    it('is held until approved, starts with its variables, and is held again when it changes', async () => {
      const marker = gate.marker('shared');
      const entry = { ...marker.entry('${HOME}'), env: { MARKER_A: '${A:-b}', MARKER_K: '${TOKEN}' } };
      scratch.write('.mcp.json', { mcpServers: { shared: entry } });
      await (await gate.prompted('shared')).click('Approve');
      await eventually(() => handshakes(marker) === 1);
      assert.deepEqual(marker.starts[0].env, expands ? { MARKER_A: 'b', MARKER_K: 'from the host' } : entry.env);
      await editor.stopServer('shared');

      scratch.write('.mcp.json', { mcpServers: { shared: marker.entry() } });
      await editor.loaded({ shared: marker.entry() });
      await gate.assertHeld('shared', marker, 'changed MCP server "shared"');
    });

    if (!expands) return;

    it('keeps its denial in a file without the "mcpServers" key', async () => {
      const marker = gate.marker('bare');
      scratch.write('.mcp.json', { bare: marker.entry() });
      scratch.cli(['deny', 'bare']);
      await gate.assertRefused('bare', marker, /you denied it/);
    });

    it('is held under its entry when VS Code resolves it in a way that we do not foresee', async () => {
      const marker = gate.marker('near');
      // VS Code ends this reference at the first brace.
      const entry = { ...marker.entry(), env: { MARKER_A: '${TOKEN:-{a}}' } };
      scratch.write('.mcp.json', { mcpServers: { near: entry } });
      scratch.approve('near');
      const dialog = await gate.prompted('near', 'Allow the changed MCP server "near"');
      await editor.screenshot('dialog near launch');
      assert.match(dialog.text, /~ env\.MARKER_A: .* → from the host\}/);
      await gate.assertUntouched(marker, () => dialog.click('Cancel'));

      scratch.cli(['deny', 'near']);
      await gate.assertRefused('near', marker, /you denied it/);
    });
  });
}
