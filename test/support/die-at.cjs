// As a preload, it takes its count from DIE_AT.
const fs = require('node:fs');

/** Sends this process SIGKILL at that call that changes the disk. */
function dieAt(calls) {
  const changing = 'appendFile chmod fsync ftruncate mkdir rename rm rmdir write writeFile'.split(' ');
  for (const name of changing.map((verb) => `${verb}Sync`)) {
    const original = fs[name];
    fs[name] = (...args) => {
      if (--calls !== 0) return original(...args);
      // These take several system calls, so the end can come in their middle.
      if (name.endsWith('FileSync')) original(args[0], args[1].slice(0, args[1].length / 2), args[2]);
      process.kill(process.pid, 'SIGKILL');
    };
  }
}

module.exports = { dieAt };
if (process.env.DIE_AT) dieAt(Number(process.env.DIE_AT));
