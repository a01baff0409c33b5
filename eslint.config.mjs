import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Data flows from left to right: a layer may import only those before it.
const layers = [
  'base',
  'config',
  'clients',
  'launch',
  'audit',
  'approval',
  'scan',
  'locking',
  'decisions',
  'presentation',
  'protection',
  'serve',
  'edits',
  'blocking',
  'reconcile',
  'importing',
  'report',
];
const frontEnds = ['cli', 'editor'];

const clientIds = readdirSync(new URL('src/clients', import.meta.url)).filter((name) => !name.endsWith('.ts'));

const clientId = {
  selector: `:not(ImportDeclaration) > Literal[value=/^(${clientIds.join('|')})$/]`,
  message: "A client's id belongs in its folder. Ask its descriptor.",
};

function forbidImports(folder, folders) {
  const patterns = [
    { regex: `^(\\.\\./)+(${folders.join('|')})/`, message: 'See the layers in docs/architecture.md.' },
  ];
  const paths = folder === 'editor' ? [] : [{ name: 'vscode', message: 'Only src/editor talks to the editor.' }];
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns, paths }] } };
}

export default typescript.config(
  { ignores: ['dist', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node } } },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
      // A parser that few runs need is loaded at its first use.
      '@typescript-eslint/no-require-imports': ['error', { allow: ['\\.library$'] }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['{test,bench,scripts}/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: { ...globals.mocha } },
  },
  ...layers.map((layer, index) => forbidImports(layer, [...layers.slice(index + 1), ...frontEnds])),
  {
    files: ['src/**', 'webview/**/*.{ts,tsx}'],
    ignores: ['src/clients/*/**'],
    rules: { 'no-restricted-syntax': ['error', clientId] },
  },
  forbidImports('cli', ['editor']),
  forbidImports('editor', ['cli']),
);
