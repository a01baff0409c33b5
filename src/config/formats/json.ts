import { printParseErrorCode, visit, type ParseErrorCode } from 'jsonc-parser';
import type { Json } from '../../base/json';
import type { Parsed } from '../document';
import { parseKeptJson, type Keep } from './plain-json';
import { TreeBuilder } from './tree';

/** Reads JSON with comments and trailing commas. */
export function parseJson(text: string, keep?: Keep): Parsed {
  return (keep && parseKeptJson(text, keep)) ?? parseTolerantly(text, keep);
}

/** Also says what is wrong and where, and recovers what it can. */
export function parseTolerantly(text: string, keep?: Keep): Parsed {
  let firstExtension: number | undefined;
  const parsed = TreeBuilder.build((tree) => {
    // The library needs some thirty bytes of memory for each blank in a run.
    const padding = /(?<![ \t])[ \t]{65536}/.exec(text);
    if (padding) tree.giveUp(padding.index, 'more than the limit of 65535 blanks in a row');

    let skipping = false;
    let skippedLevels = 0;
    let trailingComma: number | undefined;

    const begin = (value: Json[] | Record<string, Json>, offset: number): void => {
      trailingComma = undefined;
      if (skipping) tree.checkDepth(offset, skippedLevels++);
      else tree.begin(value, offset);
    };
    const end = (offset: number): void => {
      firstExtension ??= trailingComma;
      if (skippedLevels > 0) skippedLevels--;
      else tree.end(Math.min(offset + 1, text.length));
      skipping = skippedLevels > 0;
    };

    visit(
      text,
      {
        onObjectBegin: (offset) => begin({}, offset),
        onArrayBegin: (offset) => begin([], offset),
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(name, offset, length) {
          if (skippedLevels > 0) return;
          tree.key(name, { start: offset, end: offset + length });
          skipping = keep !== undefined && !keep(tree.path);
        },
        onLiteralValue(value: Json, offset, length) {
          trailingComma = undefined;
          if (!skipping) tree.add(value, offset, offset + length);
        },
        onSeparator(character, offset) {
          if (character === ',') trailingComma = offset;
        },
        onComment(offset, length) {
          firstExtension ??= offset;
          // VS Code ends a line comment at these characters and would read what follows; other parsers do not.
          if (/[\u2028\u2029]/.test(text.slice(offset, offset + length))) {
            tree.flaw({ offset, message: 'a comment holds a Unicode line separator, which clients read differently' });
          }
          if (text[offset + 1] === '/' && /^\r[^\n]/.test(text.slice(offset + length, offset + length + 2))) {
            tree.flaw({ offset, message: 'only some clients end a comment at a lone CR; use LF or CRLF' });
          }
        },
        onError: (code, offset) => tree.flaw({ offset, message: `JSON syntax error: ${describe(code)}` }),
      },
      { allowTrailingComma: true, allowEmptyContent: true },
    );
  });
  return { ...parsed, firstExtension };
}

function describe(code: ParseErrorCode): string {
  return printParseErrorCode(code)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
}
