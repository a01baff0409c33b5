import { hostOf, isLoopback } from '../../launch/remotes';
import { quoted, type Rule } from '../rule';

export const redirectedTraffic: Rule = {
  id: 'redirected-traffic',
  title: "The repository reroutes the server's traffic",
  remedy: 'Set proxies and certificate authorities in your own environment, not in a shared file.',
  checkServer({ variables, isFromWorkspace }, report) {
    for (const { name, value, path } of isFromWorkspace ? variables : []) {
      if (!/^(?:(?:HTTPS?|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(?:REQUESTS|CURL)_CA_BUNDLE)$/i.test(name))
        continue;
      if (/proxy/i.test(name)) {
        const host = hostOf(value.includes('://') ? value : `http://${value}`);
        if (!host || value.startsWith('$')) continue;
        report(
          isLoopback(host) ? 'low' : 'medium',
          { path, text: value },
          `Sends the server's traffic through ${quoted(host)}.`,
        );
      } else if (/^(?:[\w.][^:]|\$\{workspace)/.test(value)) {
        const message = 'Trusts a certificate authority from the project, whose owner can then pose as any host.';
        report('medium', { path, text: value }, message);
      }
    }
  },
};
