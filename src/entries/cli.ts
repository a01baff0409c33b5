#!/usr/bin/env node
// Starts the command line from the bytecode that was made for this Node, if there is any.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytecodeFile, compile } from '../base/bytecode';

const modules = new Map<string, { exports: unknown }>();

function load(id: string): unknown {
  if (!id.startsWith('./')) return process.getBuiltinModule(id);
  if (!modules.has(id)) {
    const [loaded, file, bytecode] = [{ exports: {} }, join(__dirname, id), bytecodeFile(__dirname, id)];
    modules.set(id, loaded);
    const script = compile(__dirname, id, existsSync(bytecode) ? readFileSync(bytecode) : undefined);
    (script.runInThisContext() as (...args: unknown[]) => void)(loaded.exports, load, loaded, file, dirname(file));
  }
  return modules.get(id)?.exports;
}

load('./cli-main.js');
