import { changesDecisions, commands } from '../cli/commands';
import { main } from '../cli/main';

void main(commands, async (name, context) => {
  if (changesDecisions.has(name)) await (await import('../cli/sync')).reconcileAfterDecision(context);
});
