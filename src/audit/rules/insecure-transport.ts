import { isLoopback, isPrivateNetwork } from '../../launch/remotes';
import { quoted, type Rule } from '../rule';

export const insecureTransport: Rule = {
  id: 'insecure-transport',
  title: 'Connects without encryption',
  remedy: 'Use https:// or wss://, or reach the server through a tunnel that ends on localhost.',
  checkServer({ remotes }, report) {
    for (const { url, host, isPlainText, headers, sentVariables } of remotes) {
      if (!isPlainText || (host !== undefined && isLoopback(host))) continue;
      const exposed = headers.length + sentVariables.length > 0 ? 'its headers and every tool call' : 'every tool call';
      const message = `Connects to ${host ? quoted(host) : 'its host'} in plain text, so anyone on the network path can read and alter ${exposed}.`;
      report(host === undefined ? 'low' : isPrivateNetwork(host) ? 'medium' : 'high', url, message);
    }
  },
};
