// Stores the bytecode of the command line, for the Node and the options that this runs under.
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { bytecodeFile, compile } from '../base/bytecode';
import { replaceFile } from '../base/replace-file';

const chunks = readdirSync(__dirname).filter((file) => file.startsWith('cli-'));
const packages = readdirSync(join(__dirname, 'vendor')).map((file) => `vendor/${file}`);
for (const file of [...chunks, ...packages]) {
  // V8 compiles a function at its first call, and accepts only bytecode that was written under its usual flags.
  setFlagsFromString('--no-lazy');
  const script = compile(__dirname, file);
  setFlagsFromString('--lazy');
  const target = bytecodeFile(__dirname, file);
  mkdirSync(dirname(target), { recursive: true });
  replaceFile(target, script.createCachedData());
}
