#!/usr/bin/env node
import module from 'node:module';
import { join } from 'node:path';

// Node 22 and later have this. The default place is the temporary folder, which sandboxed agents may write.
(module as { enableCompileCache?: (folder: string) => void }).enableCompileCache?.(join(__dirname, 'compile-cache'));
// The commands that users wait for most have a bundle each, since V8 reads the whole of one at every start.
const [, , command] = process.argv;
void (command === 'scan' ? import('./cli-scan') : command === 'exec' ? import('./cli-exec') : import('./cli-main'));
