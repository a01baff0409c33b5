// Rewrites a file every 10 ms with one of the texts given: in place, by a rename, or cut short. Always in one order.
const { renameSync, utimesSync, writeFileSync } = require('node:fs');

const [file, ...texts] = process.argv.slice(2);
let seed = 1;
const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length];

const inPlace = (text) => writeFileSync(file, text, { flag: 'r+' });
const byRename = (text) => (writeFileSync(`${file}.new`, text), renameSync(`${file}.new`, file));
const cutShort = (text) => writeFileSync(file, text.slice(0, -pick([1, 3, 40, text.length])));

setInterval(() => {
  try {
    pick([inPlace, inPlace, byRename, byRename, cutShort])(pick(texts));
    utimesSync(file, 1, 1);
  } catch (error) {
    // Windows does not replace a file that is being read.
    if (!['EPERM', 'EBUSY'].includes(error.code)) throw error;
  }
}, 10);
process.stdin.resume().on('end', () => process.exit());
console.log('started');
