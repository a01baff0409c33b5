import { reportSecrets } from '../exposure';
import type { Rule } from '../rule';

export const literalSecret: Rule = {
  id: 'literal-secret',
  title: 'A secret is written in the config',
  remedy: 'Rotate it, then replace it with a reference to an input or an environment variable.',
  checkServer: (server, report) => reportSecrets(server, false, report),
};
