import { QuickJSFFI } from '@jitl/quickjs-wasmfile-release-sync/ffi';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { megabyte } from '../../base/files';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Its ES module needs `import.meta`, which a bundle lacks.
import loader = require('@jitl/quickjs-wasmfile-release-sync/emscripten-module');

const quickJs: QuickJSSyncVariant = {
  type: 'sync',
  importFFI: () => Promise.resolve(QuickJSFFI),
  importModuleLoader: () => Promise.resolve(loader),
};
const pagesInMb = 16;
/** The least that this build of QuickJS starts with. */
const initialMb = 16;

/** QuickJS's own limit does not count all that it allocates, so the cap is on the WebAssembly memory itself. */
export class CappedMemory extends WebAssembly.Memory {
  hasGrown = false;

  constructor(
    readonly limitMb: number,
    private readonly onFull: () => never,
  ) {
    super({ initial: initialMb * pagesInMb, maximum: limitMb * pagesInMb });
  }

  /** Grows to the limit at once, which costs nothing until a page is used. Any later need is then past the limit. */
  override grow(pages: number): number {
    const room = this.hasGrown ? 0 : (this.limitMb - initialMb) * pagesInMb;
    if (pages > room) this.onFull();
    this.hasGrown = true;
    return super.grow(room);
  }
}

/** A new instance of the engine. It has no module loader, and no object of the host. */
export async function newContext(wasmModule: WebAssembly.Module, wasmMemory: CappedMemory): Promise<QuickJSContext> {
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(quickJs, { wasmModule, wasmMemory }));
  return engine.newRuntime({ maxStackSizeBytes: megabyte }).newContext();
}
