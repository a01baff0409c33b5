import { quoted, type Rule } from '../rule';

const verifies =
  /^NODE_TLS_REJECT_UNAUTHORIZED$|^PYTHONHTTPSVERIFY$|(?:^|_)(?:STRICT_SSL|(?:SSL|TLS)_VERIFY|VERIFY_(?:SSL|TLS|CERTS?)|REJECT_UNAUTHORIZED)$/i;
const skips =
  /(?:SSL|TLS)_(?:NO|SKIP)_VERIFY|SKIP_(?:SSL|TLS)|INSECURE_(?:SKIP|TLS|SSL|HOST)|(?:SSL|TLS)_INSECURE|^PIP_TRUSTED_HOST$|^DENO_TLS_NO/i;
const flag =
  /^--(?:insecure(?:-skip-tls-verify)?|no-check-certificate|(?:ignore-certificate|ignore-https)-errors|no-(?:strict-ssl|verify-ssl|ssl-verify)|skip-tls-verify|trusted-host|allow-insecure-host|unsafely-ignore-certificate-errors)(?:=(?!false)|$)|^--strict-ssl=false$/;
const off = /^(?:0|false|no|off|)$/i;
/** These reach every connection of the runtime, the package download included. */
const runtimeWide = /^(?:NODE_TLS|PYTHONHTTPS|NPM_CONFIG|GIT_SSL|PIP_|UV_)/i;

export const tlsDisabled: Rule = {
  id: 'tls-disabled',
  title: 'Certificate checks are off',
  remedy:
    "Trust your own certificate authority instead, with NODE_EXTRA_CA_CERTS, SSL_CERT_FILE or the program's own option.",
  checkServer({ variables, unwrapped }, report) {
    const message = (name: string): string =>
      `${quoted(name)} turns certificate checks off, so anyone on the network path can read and alter the traffic.`;
    for (const { name, value, path } of variables) {
      const isOff = skips.test(name) ? !off.test(value) : verifies.test(name) && value !== '' && off.test(value);
      if (isOff) report(runtimeWide.test(name) ? 'high' : 'medium', { path }, message(name));
    }
    for (const { name, words } of unwrapped.programs) {
      for (const word of words) {
        if (flag.test(word.text) || (name === 'curl' && /^-[fsSL]*k[fsSL]*$/.test(word.text)))
          report('medium', word, message(word.text));
      }
    }
  },
};
