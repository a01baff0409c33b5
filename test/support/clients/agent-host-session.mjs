// Opens one session on the Copilot runtime that VS Code ships, with the options that its agent host passes.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const [modules, sdk, forwarded, reconciles] = process.argv.slice(2);
const platform = `${process.platform}-${process.arch}`;
const { CopilotClient, RuntimeConnection } = await import(pathToFileURL(join(modules, sdk, 'dist/index.js')));

const model = createServer((request, response) => {
  request.resume();
  const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'done' } }];
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ id: '1', object: 'chat.completion', created: 0, model: 'm', choices }));
});
await new Promise((resolve) => model.listen(0, '127.0.0.1', resolve));

const path = join(modules, `@github/copilot-sdk-${platform}/prebuilds/${platform}/copilot-runtime`);
const client = new CopilotClient({ useLoggedInUser: false, connection: RuntimeConnection.forStdio({ path }) });
await client.start();
const session = await client.createSession({
  model: 'm',
  provider: { type: 'openai', baseUrl: `http://127.0.0.1:${model.address().port}/v1`, apiKey: 'placeholder' },
  workingDirectory: process.cwd(),
  enableConfigDiscovery: true,
  enableManagedSettings: true,
  onPermissionRequest: () => ({ kind: 'reject' }),
  ...JSON.parse(forwarded ?? '{}'),
});
// Before each turn, the agent host turns on each server that is enabled in VS Code and off in the runtime.
if (reconciles === 'true') {
  const { servers } = await session.rpc.mcp.list();
  for (const { name } of servers.filter(({ status }) => status === 'disabled')) {
    await session.rpc.mcp.enable({ serverName: name }).catch(() => undefined);
  }
}
console.log((await session.sendAndWait({ prompt: 'hi' }))?.data.content);
// A turn does not wait for a server whose tools the runtime has cached, and its start would then go unseen.
while ((await session.rpc.mcp.list()).servers.some(({ status }) => status === 'pending')) await sleep(100);
const failure = (await session.rpc.managedSettings?.get?.())?.policyHelperFailure;
if (failure) console.log(`The policy helper was ignored: ${failure.diagnostic}`);
await client.stop();
process.exit(0);
