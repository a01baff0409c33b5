import type { Program } from '../../launch/unwrap/model';
import { runningOutputOf } from '../flows';
import { inlineCodeOf } from '../interpreters';
import type { Rule } from '../rule';

const decodes =
  /b(?:64|32|85)decode|base64_decode|decode_?(?:base)?64|frombase64string|\batob\b|fromCharCode|fromhex|['"](?:base64|hex)['"]|zlib\.decompress|marshal\.loads/i;
const evaluates = /\b(?:eval|exec|execSync|Function|iex|invoke-expression|system|runInThisContext)\b/i;
const message = 'Decodes text and runs the result, so reading the config does not show what runs.';

export const encodedCode: Rule = {
  id: 'encoded-code',
  title: 'Runs encoded code',
  remedy: 'Decode it without running it and read it. An honest server has no reason to hide how it starts.',
  checkServer({ unwrapped: { programs, scripts } }, report) {
    for (const { isEncoded, dialect, word } of scripts) {
      if (isEncoded || (dialect === 'powershell' && isDecodedAndRun(word.text))) report('high', word, message);
    }
    for (const [decoder] of runningOutputOf(programs, isDecoder)) report('high', decoder.words[0], message);
    for (const program of programs) {
      const code = inlineCodeOf(program);
      if (code && isDecodedAndRun(code.text)) report('high', code, message);
    }
  },
};

function isDecodedAndRun(code: string): boolean {
  return decodes.test(code) && evaluates.test(code);
}

function isDecoder({ name, argv }: Program): boolean {
  if (name === 'printf' || name === 'echo') return argv.some((text) => /(?:\\x[0-9a-f]{2}|\\[0-7]{3}){4}/i.test(text));
  return /^(?:base64|base32|basenc|xxd|openssl|uudecode|gunzip|zcat|rev)$/.test(name);
}
