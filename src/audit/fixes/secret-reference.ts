import { isArray, itemsAt, valueAt } from '../../base/json';
import { at, lineEndingOf, spliced, type Splice } from '../../config/splice';
import { tomlValue } from '../../config/toml-text';
import type { VariableSyntax } from '../../config/variables';
import { redactText } from '../../launch/secrets';
import type { Finding } from '../finding';
import { locate, pathInFile } from '../locate';
import type { AuditedServer, FoundSecret } from '../server';
import { stringsOf } from '../settings';
import { addMemberAfter, removeTomlMember, type Fix } from './members';

/** The ways to refer to the environment, the most widely understood first. */
const spellings: readonly (readonly [VariableSyntax, (name: string) => string])[] = [
  ['braced', (name) => `\${${name}}`],
  ['env', (name) => `\${env:${name}}`],
  ['unprefixed', (name) => `{env:${name}}`],
  ['template', (name) => `\${{ secrets.${name} }}`],
];

/** Replaces a literal secret with a reference that the file's own clients expand. */
export function secretReferenceFixes(server: AuditedServer, { span }: Finding): Fix[] {
  const { declaration, clients } = server;
  const { document } = declaration;
  const found = server.secrets.find(({ within, value }) => {
    const { start, end } = locate(document, pathInFile(declaration, within.path), { path: within.path, text: value });
    return !within.isKey && !within.isFromTop && start === span.start && end === span.end;
  });
  if (!found) return [];
  const name = variableFor(found, declaration.name);
  if (document.format === 'toml') return passedByName(server, found, name);

  const { within, secret, value } = found;
  // Where escapes hide the secret's own range, the whole value is written anew.
  const path = pathInFile(declaration, within.path);
  const [written, whole] = [valueAt(document.value, path), document.spanOf(path)];
  const isExact =
    document.format === 'json' && typeof written !== 'number' && document.text.slice(span.start, span.end) === value;
  if (!isExact && (typeof written === 'object' || String(written) !== within.text)) return [];
  const rewritten = (text: string): string => JSON.stringify(spliced(within.text, [{ ...secret, text }]));
  const replaceWith = (text: string): Splice => (isExact ? { ...span, text } : { ...whole, text: rewritten(text) });

  const fixes: Fix[] = [];
  const readers = (syntax: VariableSyntax): number =>
    clients.filter(({ variables }) => variables?.includes(syntax)).length;
  // Other clients may read VS Code's own file, but it is written for VS Code.
  if (readers('input') > 0 && /(?:^|\.)servers$/.test(declaration.section)) {
    const [id, edit] = newInput(server, name);
    const reference = `\${input:${id}}`;
    fixes.push({ title: `Ask for the secret instead, with ${reference}`, edits: [replaceWith(reference), edit] });
  }
  const [best] = spellings.filter(([syntax]) => readers(syntax) > 0).sort(([a], [b]) => readers(b) - readers(a));
  const variable = best?.[1](name);
  if (variable)
    fixes.push({ title: `Take the secret from the environment, with ${variable}`, edits: [replaceWith(variable)] });
  return fixes;
}

function variableFor({ secret }: FoundSecret, serverName: string): string {
  const upper = (text: string): string =>
    redactText(text)
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[^A-Za-z0-9]+/g, '_')
      .replace(/^[\d_]+|_$/g, '')
      .toUpperCase();
  if (/^[A-Z]+_[A-Z\d_]+$/.test(secret.name ?? '')) return secret.name ?? '';
  const own = upper(secret.name ?? (secret.kind === 'password' ? 'password' : 'token'))
    .replace(/^X_/, '')
    .replace(/^(?:AUTHORIZATION|BEARER)$/, 'TOKEN');
  return `${upper(serverName) || 'MCP'}_${own}`;
}

function newInput({ declaration: { document, path }, inputsPath }: AuditedServer, name: string): [id: string, Splice] {
  const inputs = valueAt(document.value, inputsPath);
  const taken = itemsAt(inputs).map((input) => valueAt(input, ['id']));
  const base = name.toLowerCase().replaceAll('_', '-');
  let id = base;
  for (let suffix = 2; taken.includes(id); suffix++) id = `${base}-${suffix}`;
  const input = `{ "type": "promptString", "id": "${id}", "description": "${name}", "password": true }`;
  if (!isArray(inputs))
    return [id, addMemberAfter(document, path.slice(0, -1), String(inputsPath.at(-1)), `[${input}]`)];
  if (inputs.length === 0) return [id, at(document.spanOf(inputsPath).start + 1, input)];
  const { start, end } = document.spanOf([...inputsPath, inputs.length - 1]);
  const indent = document.text.slice(start - document.positionAt(start).column + 1, start);
  return [id, at(end, `,${indent.trim() === '' ? lineEndingOf(document.text) + indent : ' '}${input}`)];
}

/** Codex expands no references. It has fields that name a variable instead. */
function passedByName({ declaration, launch }: AuditedServer, { within, value }: FoundSecret, name: string): Fix[] {
  const { document, path, entry } = declaration;
  const [field, key] = within.path;
  const removal = removeTomlMember(document, [...path, ...within.path]);
  const fix = (variable: string, edit: Splice): Fix[] => [
    { title: `Take the secret from the environment variable ${variable}`, edits: [removal, edit] },
  ];
  if (field === 'env' && typeof key === 'string' && within.text === value) {
    const list = tomlValue([...stringsOf(entry.env_vars), key]);
    if (entry.env_vars === undefined)
      return fix(key, addMemberAfter(document, [...path, ...launch.paths.command], 'env_vars', list));
    const isPlainList = isArray(entry.env_vars) && stringsOf(entry.env_vars).length === entry.env_vars.length;
    return isPlainList ? fix(key, { ...document.spanOf([...path, 'env_vars']), text: list }) : [];
  }
  if (field !== 'http_headers') return [];
  const add = (member: string, text: string): Splice =>
    addMemberAfter(document, [...path, ...launch.paths.url], member, text);
  if (within.text === `Bearer ${value}`) return fix(name, add('bearer_token_env_var', `"${name}"`));
  return within.text === value ? fix(name, add('env_http_headers', `{ ${JSON.stringify(key)} = "${name}" }`)) : [];
}
