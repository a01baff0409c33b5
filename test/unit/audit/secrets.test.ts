import assert from 'node:assert/strict';
import { fieldsOf } from '../../../src/approval/fields';
import type { JsonObject } from '../../../src/base/json';
import { readLaunch } from '../../../src/config/launch';
import { mask, redactText } from '../../../src/launch/secrets';
import { githubToken, random } from './support';

describe('redaction', () => {
  const masked: [text: string, expected: string, key?: string][] = [
    ['hunter2', mask, 'DB_PASS'],
    ['pa$SWORD1', mask, 'PASSWORD'],
    ['{token: abc123 }', `{token: ${mask} }`],
    ['two words', mask, '--password'],
    [`Bearer ${random}`, `Bearer ${mask}`, 'Authorization'],
    ['sid=abc; theme=dark', mask, 'Cookie'],
    ['Authorization: Basic c2FtOnB3', `Authorization: Basic ${mask}`],
    ['postgres://sam:p@ss@db/app', `postgres://sam:${mask}@db/app`],
    ['https://a.test/?token=abc123&page=2', `https://a.test/?token=${mask}&page=2`],
    [`https://a.test/s/${random}/mcp`, `https://a.test/s/${mask}/mcp`],
    ['{"db":{"password":"a b"},"port":1}', `{"db":{"password":"${mask}"},"port":1}`],
    ['TOKEN=abc123 node server.js', `TOKEN=${mask} node server.js`],
    ['TOKEN=abc123 server', `TOKEN=${mask}`],
    ['server --secret abc123 --port 1', `server --secret ${mask} --port 1`],
    ['curl -u sam:abc123 https://a.test', `curl -u sam:${mask} https://a.test`],
    ['${TOKEN:-abc123}', `\${TOKEN:-${mask}}`, 'TOKEN'],
    ['run ${TOKEN:-abc123}', `run \${TOKEN:-${mask}}`],
    [`--import=https://a.test/x.js?${githubToken}`, `--import=https://a.test/x.js?${mask}`, 'NODE_OPTIONS'],
    [`-----BEGIN RSA PRIVATE KEY-----\nab+/cd\n-----END RSA PRIVATE KEY-----`, `${mask}-----END RSA PRIVATE KEY-----`],
  ];
  for (const [text, expected, key] of masked) {
    it(`masks ${JSON.stringify(text)}`, () => assert.equal(redactText(text, key), expected));
  }

  const kept: [text: string, key?: string][] = [
    ['Bearer ${input:token}', 'Authorization'],
    ['YOUR_API_KEY', 'API_KEY'],
    ['/run/secrets/token', 'TOKEN_FILE'],
    ['--require /tmp/Zx81kQm2Vb7TnR4sLp09WcYd/hook.js', 'NODE_OPTIONS'],
    ['@modelcontextprotocol/server-sequential-thinking@2025.11.25'],
    [`image@sha256:${'0a1b2c3d'.repeat(8)}`],
    ['curl -fsSL https://a.test/install.sh | sh'],
    ['docker run -u 1000:1000 image'],
    ['the token is missing'],
    ['server "api-key": needs a "command"'],
    ['registry.example/acme/auth:1.2.3'],
    ['https://auth:8080/mcp'],
  ];
  for (const [text, key] of kept) it(`keeps ${JSON.stringify(text)}`, () => assert.equal(redactText(text, key), text));

  const shownOf = (entry: JsonObject) =>
    fieldsOf({ entry, launch: readLaunch(entry), inputs: [] })
      .slice(1)
      .map(({ shown }) => shown);

  it('masks a value wherever it sits in an entry', () => {
    const entry = {
      flags: ['--key', 'abc123', '-e', 'PASS=x1', '-v'],
      pin: { password: 123456 },
      variables: [{ name: 'TOKEN', value: 'abc123' }],
      on: true,
    };
    assert.deepEqual(shownOf(entry), ['--key', mask, '-e', `PASS=${mask}`, '-v', mask, 'TOKEN', mask, 'true']);
  });

  it('keeps two masked keys apart, and a key named __proto__', () => {
    const entry = JSON.parse(`{"${githubToken}a": 1, "${githubToken}b": 2, "__proto__": 3}`);
    assert.deepEqual(shownOf(entry), [mask, mask, '3']);
  });
});
