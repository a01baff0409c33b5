import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { JsonObject } from '../../../src/base/json';
import { signatureOf } from '../../../src/serve/signature';

describe("a tool's signature", () => {
  const tool = {
    name: 'find-rows',
    description: 'Finds rows, e.g. by id.\n\nSlow on large tables.',
    inputSchema: {
      type: 'object',
      required: ['table'],
      properties: {
        table: { type: 'string', description: 'Its name.' },
        'max-rows': { type: ['integer', 'null'], default: 5 },
        order: { enum: ['up', 'down'] },
        where: { type: 'array', items: { $ref: '#/$defs/test' } },
      },
      $defs: { test: { anyOf: [{ const: true }, { type: 'object', additionalProperties: { type: 'string' } }] } },
    },
    outputSchema: {
      type: 'object',
      required: ['ids'],
      properties: { ids: { type: 'array', items: { type: 'number' } } },
    },
  };

  it('is the call itself, with types and the first sentence', () => {
    assert.equal(
      signatureOf('db', tool, false),
      'tools["db"]["find-rows"]({ table: string, "max-rows"?: number | null, order?: "up" | "down", ' +
        'where?: Array<true | Record<string, string>> }) -> { structuredContent: { ids: number[] } } // Finds rows, e.g. by id.',
    );
  });

  it('has all descriptions and defaults on request', () => {
    assert.match(
      signatureOf('db', tool, true),
      /string \/\* Its name\. \*\/.*Default: 5.*by id\. Slow on large tables\.$/,
    );
  });

  it('stays short for a schema that refers to itself', () => {
    const properties = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`p${index}`, { $ref: '#' }]));
    assert.ok(signatureOf('db', { name: 't', inputSchema: { type: 'object', properties } }, false).length < 10_000);
  });

  it('is one line for any schema and text', () => {
    const keys = fc.constantFrom('type', 'properties', 'items', 'enum', '$ref', 'anyOf', 'allOf', 'required', 'const');
    const schema = fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.constantFrom('object', 'array', '#')));
    const anyTool = fc.record({
      name: fc.string({ unit: 'binary' }),
      description: fc.jsonValue(),
      inputSchema: schema,
    });
    fc.assert(
      fc.property(anyTool, (tool) => !/[\n\r\u2028]/.test(signatureOf('db', tool as JsonObject, true))),
      { seed: 1, numRuns: 300 },
    );
  });
});
