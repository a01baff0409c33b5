import type { Span } from '../../config/document';

/** Credentials that their issuer marks with a prefix. No pattern has a group that captures. */
const formats: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ['GitHub token', /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}/],
  ['GitLab token', /gl(?:pat|dt|rt|ptt)-[\w.-]{20,}/],
  ['Anthropic key', /sk-ant-[\w-]{20,}/],
  ['API key', /sk-(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}/],
  ['Stripe key', /[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}/],
  ['Slack token', /(?:xox[a-z]|xapp)-[A-Za-z0-9-]{16,}/],
  ['AWS access key', /(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ['Google credential', /AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}/],
  ['package registry token', /npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,}/],
  ['Atlassian token', /ATATT[\w=-]{30,}/],
  ['SendGrid key', /SG\.[\w-]{20,24}\.[\w-]{30,}/],
  ['JSON web token', /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/],
  ['API key', /(?:hf|gsk|ntn|sbp|r8|lin_api|dop_v1|shpat|secret|napi|sntryu|phx)_[A-Za-z0-9]{30,}/],
  ['API key', /(?:figd_|sb_secret_|glsa_|tvly-|pplx-|xai-|ctx7sk-|tskey-)[\w-]{28,}/],
];

// A percent escape or a backslash escape ends in a word character, and a token can follow one.
const anyFormat = new RegExp(
  String.raw`(?:(?<![\w-])|(?<=%[0-9A-Fa-f]{2}|\\[nrt]|:-))(?:${formats.map(([, { source }]) => `(${source})`).join('|')})`,
  'g',
);

export function findTokens(text: string): (Span & { readonly kind: string })[] {
  return Array.from(text.matchAll(anyFormat), (match) => {
    const kind = formats[match.indexOf(match[0], 1) - 1]?.[0] ?? 'credential';
    return { kind, start: match.index, end: match.index + match[0].length };
  });
}
