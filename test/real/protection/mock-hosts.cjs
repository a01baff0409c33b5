// All that can be reached in the tests' network namespace. Its folder holds what it serves, and its log of requests.
const fs = require('node:fs');
const { join } = require('node:path');

const folder = process.argv[2];

function answer({ url, headers }, response) {
  fs.appendFileSync(join(folder, 'requests'), `${headers.host}${url} ${headers.authorization ?? ''}\n`);
  const path = join(folder, 'site', decodeURIComponent(url.replace(/\?.*/, '')).replace(/\/$/, '/index.html'));
  const file = fs.existsSync(join(path, 'index.json')) ? join(path, 'index.json') : path;
  if (url === '/') return response.end(`reached ${headers.host}`);
  if (url === '/away') return response.writeHead(302, { location: 'http://other.test:8080/' }).end();
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  const type = file.endsWith('.html') ? 'text/html' : 'application/json';
  response.writeHead(200, { 'content-type': type, 'cache-control': 'max-age=600' }).end(fs.readFileSync(file));
}

const tls = { key: fs.readFileSync(join(folder, 'key.pem')), cert: fs.readFileSync(join(folder, 'cert.pem')) };
require('node:http').createServer(answer).listen(8080, '0.0.0.0');
require('node:https').createServer(tls, answer).listen(8443, '0.0.0.0');
require('node:https').createServer(tls, answer).listen(443, '0.0.0.0');
require('node:net')
  .createServer((socket) => socket.end('plain tcp'))
  .listen(5432, '0.0.0.0', () => console.log('ready'));
process.stdin.resume().on('end', () => process.exit());
