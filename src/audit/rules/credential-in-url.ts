import { reportSecrets } from '../exposure';
import type { Rule } from '../rule';

export const credentialInUrl: Rule = {
  id: 'credential-in-url',
  title: 'A URL holds a credential',
  remedy: 'Rotate it, then send it in a header that is filled from an input or a variable. URLs end up in logs.',
  checkServer: (server, report) => reportSecrets(server, true, report),
};
