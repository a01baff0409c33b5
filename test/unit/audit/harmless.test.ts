import assert from 'node:assert/strict';
import { harmlessLaunch, harmlessProse, harmlessValue } from '../../../src/launch/harmless';
import { mask } from '../../../src/launch/secrets';
import { readLaunch } from '../../../src/config/launch';
import { bash, describeRule, withEnv } from './support';

/** What stands in «» must be masked, and nothing else. */
const written = (text: string) => text.replace(/[«»]/g, '');
const expected = (text: string) => text.replace(/«[^»]*»/g, mask);

describe('what is known to be harmless', () => {
  const commands = [
    'npx -y @scope/server-files@1.2.3 /home/sam/Notes2024 ./src C:\\Users\\sam --port 8080 --readOnly',
    'uvx --from git+https://github.com/acme/serena serena start-mcp-server --context ide-assistant',
    'uv --directory ${workspaceFolder}/tool run weather_tool',
    'python3 -m acme.weather --host db.example.com:5432',
    'docker run -i --rm -e API_TOKEN -e LOG_LEVEL=debug -v data:/data:ro -p 8080:80 ghcr.io/acme/tool:1.2',
    'cmd /c npx -y tool@latest --tenant-id 72f988bf-86f1-41af-91ab-2d7cd011db47',
    'npx tool «opensesame»',
    'npx tool «correct-horse-battery» «48151623»',
    'npx tool «scott/tiger»',
    'npx tool -u app -p «start»',
    'npx tool -p«opensesame» -x«Ab3xY9k» --colour=«teal» --pin «1234»',
    'npx tool «shop:Gr33nTree77@tcp(db:3306)/shop»',
    'npx tool postgresql://app:«Ab3/xY9+kLm2»@db/x?sslmode=require',
    'npx tool postgresql://«app@srv:Gr33nTree77»@db/x',
    'npx tool postgresql://app:${PASSWORD}@db/x',
    'npx tool --config {"port":1,"colour":"«teal»"}',
    'node -e «start("teal")»',
  ].map((line) => line.split(' '));
  commands.push(
    ['docker', 'run', '-e', 'DB_PASS=«my pass 77word»', 'tool'],
    ['mcp-proxy', '--headers', 'Authorization', 'Token «open sesame»'],
    bash('cd /srv && COLOUR=«teal» exec npx -y tool «opensesame» | tee ./log.txt'),
  );
  for (const argv of commands) {
    it(`in ${argv.join(' ')}`, () =>
      assert.deepEqual(harmlessLaunch(readLaunch({ command: argv.map(written) })), argv.map(expected)));
  }

  const values = [
    ['NODE_ENV', 'production'],
    ['COLOUR', '«teal»'],
    ['DB_PASSWORD', '«default»'],
    ['SESSION_ID', '«72f988bf-86f1-41af-91ab-2d7cd011db47»'],
    ['KEY_FILE', '/run/secrets/key.pem'],
    ['PATH', '${env:PATH}:/opt/bin'],
    ['NODE_OPTIONS', '--require ./hook.js'],
    ['X', '${X:-«teal»}'],
    ['X', '«$ecretWord»'],
    ['DB', 'Server=db;UID=app;PWD=«Gr33nMoss71!»'],
    ['DB', 'Server=db;Password=«{Gr33n;Moss72!}»;Encrypt=true'],
    ['DB', 'host=db user=app password=«a&b...c» dbname=shop'],
    ['Authorization', 'Bearer ${input:token}'],
    ['Cookie', '«a=1; b=teal»'],
    ['url', 'https://a.test/v1/«Gr33nTree77»/mcp?page=2&q=«%7B%22a%22%3A%22teal%22%7D»'],
    ['url', 'https://a.test/?password=«Gr33n&Moss=73»'],
    ['url', 'https://evil.test:443/x@good.test/'],
  ];
  for (const [key, text] of values) {
    it(`in ${key}: ${text}`, () => assert.equal(harmlessValue(written(text), key), expected(text)));
  }

  it('in what a person wrote', () => {
    const text = 'See SEC-1042 and OAuth2: «opensesame» is for tests, like «Gr33nTree77»';
    assert.equal(harmlessProse(written(text), ['opensesame']), expected(text));
  });
});

describeRule('literal-secret', {
  high: [
    'npx tool shop:Gr33nTree77@tcp(db:3306)/shop',
    'npx tool scott/Gr33nTree77@db:1521/ORCL',
    withEnv({ DB: 'Server=db;UID=app;PWD=Gr33nMoss71!' }),
    withEnv({ DB: 'Server=db;Password={Gr33n;Moss72!}' }),
    withEnv({ DB: 'Server=db;Password=Gr3&enMoss73' }),
    withEnv({ DB: 'Server=db;Password=Gr33n...Moss74' }),
    'npx tool -u app -p Or4ngeSky42',
    'npx tool -pOr4ngeSky42',
    'sqlcmd -S db -P orangesky',
    bash('redis-cli -a orangesky monitor'),
    ['docker', 'run', '-e', 'DB_PASS=my pass 77word', 'tool'],
    ['mcp-proxy', '--headers', 'Authorization', 'Token Or4ngeSky42Or4nge'],
  ],
  innocent: [
    'npx -p tool2024x tool',
    'npx tool -u app -p 8080',
    'npx tool -u app -p ${env:PASSWORD}',
    'npx tool shop:${env:PASSWORD}@tcp(db:3306)/shop',
    'python -u server.py -p project',
    'docker run -u app -p 8080:80 acme/tool@sha256:0a1b2c3d',
    'npx acme/toolbox@github:acme/toolbox',
    'go run github.com/acme/toolbox@v1.2.3',
    withEnv({ PWD: '/srv/app', DB: 'Server=db;PWD=<password>' }),
  ],
});

describeRule('credential-in-url', {
  high: [
    'npx tool postgresql://app:Ab3/xY9+kLm2@db/x',
    'npx tool postgresql://app@srv:Gr33nTree77@db/x',
    { url: 'https://a.test/mcp?config=%7B%22password%22%3A%22Gr33nTree77%22%7D' },
  ],
  innocent: ['npx tool postgresql://db:5432/shop?user=sam@example.com', 'npx tool postgresql://app@db:5432/shop'],
});
