// An npm registry and a Python index in one. Its folder holds what it serves, its log of requests, and its switches.
const fs = require('node:fs');
const { join } = require('node:path');

const folder = process.argv[2];
const has = (name) => fs.existsSync(join(folder, name));

const server = require('node:http').createServer(({ url, headers }, response) => {
  fs.appendFileSync(join(folder, 'requests'), `${url} ${headers.authorization ?? ''}\n`);
  const isArchive = /\.(tgz|whl)$/.test(url);
  const file = join(folder, 'site', decodeURIComponent(url), isArchive ? '' : 'index.json');
  if (has('stalls') && isArchive) return;
  if (has('down') || !fs.existsSync(file)) return response.writeHead(404).end();
  const type = url.startsWith('/simple/') ? 'application/vnd.pypi.simple.v1+json' : 'application/json';
  response.writeHead(200, { 'content-type': type }).end(fs.readFileSync(file));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.resume().on('end', () => process.exit());
