import { valueAt } from '../../base/json';
import { vscodeClient } from '../../clients/vscode';
import { referencesBelow } from '../../config/inputs';
import type { Target } from '../finding';
import { quoted, type Rule } from '../rule';

export const editorCommand: Rule = {
  id: 'editor-command',
  title: 'Runs an editor command before the launch',
  remedy: 'Use a fixed value, a variable, or an input of type "promptString" or "pickString".',
  checkServer(server, report) {
    const { clients, inputs } = server.declaration;
    if (!clients.includes(vscodeClient.id)) return;
    const found = (command: string, target: Target): void => {
      const message = `VS Code runs the editor command ${quoted(command)} to fill this in, before the launch can be refused.`;
      report(server.isFromWorkspace ? 'high' : 'medium', target, message);
    };
    for (const { reference, target } of server.references)
      if (reference.syntax === 'command') found(reference.name, target);
    for (const input of inputs) {
      const [path, command] = [server.pathOfInput(input), valueAt(input, ['command'])];
      if (valueAt(input, ['type']) === 'command')
        found(typeof command === 'string' ? command : '', { path: [...path, 'command'], isFromTop: true });
      for (const { syntax, name } of referencesBelow(input))
        if (syntax === 'command') found(name, { path, text: name, isFromTop: true });
    }
  },
};
