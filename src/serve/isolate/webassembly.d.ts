// TypeScript declares these only along with the whole DOM.
declare namespace WebAssembly {
  interface Module {
    readonly [Symbol.toStringTag]: 'WebAssembly.Module';
  }
  class Memory {
    constructor(pages: { initial: number; maximum: number });
    grow(pages: number): number;
  }
  function compile(bytes: Uint8Array): Promise<Module>;
}
