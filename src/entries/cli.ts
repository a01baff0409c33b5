#!/usr/bin/env node
import module from 'node:module';
import { join } from 'node:path';

// Node 22 and later have this. The default place is the temporary folder, which sandboxed agents may write.
(module as { enableCompileCache?: (folder: string) => void }).enableCompileCache?.(join(__dirname, 'compile-cache'));
void import('./cli-main');
