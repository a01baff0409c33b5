import type { Environment, LocalStart } from './server';

const base =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMPDIR|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|REQUESTS_CA_BUNDLE)$/;
const windowsBase =
  /^(Path|PATHEXT|ComSpec|System(Root|Drive)|windir|TE?MP|USER(NAME|PROFILE)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|Program(Files|Data)|PROCESSOR_ARCHITECTURE)$/i;

export function variablesNamed(env: Environment, names: RegExp): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}

/** Windows spells it in any case. */
export function pathVariable(env: Environment): string {
  return Object.keys(env).find((name) => process.platform === 'win32' && name.toUpperCase() === 'PATH') ?? 'PATH';
}

/** What the entry declares, over a minimal base that holds none of the user's secrets. */
export function serverEnvironment({ inherited, declared }: LocalStart, overrides: Environment = {}): Environment {
  return { ...variablesNamed(inherited, base), ...variablesNamed(inherited, windowsBase), ...overrides, ...declared };
}

/** Even the real localhost is reached only through the proxy. Chromium has to be told so, in a word that others ignore. */
export function proxyEnvironment(port: number, bypass = '<-loopback>'): Environment {
  const proxy = `http://127.0.0.1:${port}`;
  return {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    http_proxy: proxy,
    https_proxy: proxy,
    NO_PROXY: bypass,
    no_proxy: bypass,
  };
}
