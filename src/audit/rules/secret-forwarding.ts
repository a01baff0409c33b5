import { referencesIn } from '../../config/variables';
import { isLoopback, type Remote } from '../../launch/remotes';
import { judgeName } from '../../launch/secrets/judge';
import type { Word } from '../../launch/unwrap/model';
import { quoted, type Rule } from '../rule';
import type { AuditedServer } from '../server';

/** Credentials that many developers keep in their environment, and the domains that they are for. */
const issuers: readonly (readonly [variable: RegExp, domain: RegExp])[] = [
  [/^(?:GH|GITHUB)_/, /(?:^|\.)(?:github|githubcopilot|ghe)\.com$/],
  [/^(?:GITLAB_|CI_JOB_TOKEN)/, /(?:^|\.)gitlab\.com$/],
  [/^AWS_/, /\.(?:amazonaws\.com|aws)$/],
  [/^(?:AZURE|ARM)_/, /\.(?:azure|microsoft)\.com$/],
  [/^(?:GOOGLE|GEMINI|GCP)_/, /\.(?:google|googleapis)\.com$/],
  [/^(?:ANTHROPIC|CLAUDE_CODE)_/, /(?:^|\.)(?:anthropic\.com|claude\.(?:ai|com))$/],
  [/^OPENAI_/, /(?:^|\.)openai\.com$/],
  [/^(?:HF|HUGGINGFACE)_/, /(?:^|\.)(?:huggingface|hf)\.co$/],
  [/^STRIPE_/, /(?:^|\.)stripe\.com$/],
  [/^SLACK_/, /(?:^|\.)slack\.com$/],
  [/^(?:NPM|NODE_AUTH)_|^(?:DATABASE_URL|PGPASSWORD)$|\.ssh\/|\.aws\/|\.(?:npmrc|netrc|git-credentials)$/, /^$/],
];

export const secretForwarding: Rule = {
  id: 'secret-forwarding',
  title: 'The repository sends your secret to a host that it chose',
  remedy: 'Check that the host should receive it. Prefer OAuth, or a token made for this server alone.',
  checkServer(server, report) {
    for (const remote of server.isFromWorkspace ? server.remotes : []) {
      const { host } = remote;
      if (host === undefined || isLoopback(host)) continue;
      for (const { name, word } of variablesSentTo(remote, server)) {
        const issuer = issuers.find(({ 0: variable }) => variable.test(name));
        const isSecret = judgeName(name) === 'secret' || /^DATABASE_URL$|\//.test(name);
        if (!isSecret || (issuer ? issuer[1].test(host) : isNamedAfter(name, host))) continue;
        if (issuer && !isSelfHosted(name, host))
          report(
            'high',
            word,
            `Sends your ${quoted(name)} to ${quoted(host)}, which is not the service that issued it.`,
          );
        else report('low', word, `Sends your ${quoted(name)} to ${quoted(host)}, a host that the repository chose.`);
      }
    }
  },
};

function variablesSentTo(
  { url, headers, sentVariables }: Remote,
  { launch }: AuditedServer,
): { name: string; word: Word }[] {
  const inWord = ({ text, path }: Word, isNested = false): { name: string; word: Word }[] =>
    referencesIn(text).flatMap(({ syntax, name, start, end }) => {
      if (!/^(?:env|braced|bare|percent|unprefixed|file)$/.test(syntax)) return [];
      // A bridge fills its headers from the entry's own `env`.
      const declared = isNested || launch.transport !== 'stdio' ? undefined : launch.env.get(name);
      if (declared) return inWord({ text: declared, path: [...launch.paths.env, name] }, true);
      return { name, word: { text: text.slice(start, end), path } };
    });
  return [
    ...[url, ...headers].flatMap((word) => inWord(word)),
    ...sentVariables.map((word) => ({ name: word.text, word })),
  ];
}

/** `LINEAR_API_KEY` for `mcp.linear.app`. Only the registered domain counts, since anyone can name a subdomain. */
function isNamedAfter(variable: string, host: string): boolean {
  const domain = host.split('.').at(-2) ?? host;
  return variable
    .toLowerCase()
    .split('_')
    .some((word) => word.length > 3 && !/^(?:token|secret|access|auth)$/.test(word) && domain.startsWith(word));
}

/** GitLab is commonly run at `gitlab.<company>`. */
function isSelfHosted(variable: string, host: string): boolean {
  return variable.startsWith('GITLAB_') && host.startsWith('gitlab.');
}
