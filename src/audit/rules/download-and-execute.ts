import { hostOf, isLoopback } from '../../launch/remotes';
import { programName, type Program, type Word } from '../../launch/unwrap/model';
import { setOf } from '../../launch/unwrap/options';
import { runningOutputOf } from '../flows';
import { codeSourceOf, inlineCodeOf } from '../interpreters';
import { quoted, type Rule } from '../rule';

const downloaders = setOf(
  'curl wget fetch aria2c http xh iwr irm invoke-webrequest invoke-restmethod certutil bitsadmin start-bitstransfer',
);
const runnersOfUrls = setOf('deno bun uv pipx mshta msiexec regsvr32');
const powershellDownload = /\b(?:iwr|irm|curl|wget|invoke-(?:webrequest|restmethod)|download(?:string|data))\b/i;
const powershellEval = /\b(?:iex|invoke-expression)\b|scriptblock\]::create/i;
const codeDownload =
  /\b(?:fetch|urlopen|urlretrieve|requests\.get|httpx\.get|file_get_contents|URI\.open|Net::HTTP)\b|https?['"]?\)?\.get\b/;
const codeEval = /(?<![.\w])(?:eval|exec|Function)\b|\b(?:execSync|runInThisContext|runInNewContext|os\.system)\b/;

export const downloadAndExecute: Rule = {
  id: 'download-and-execute',
  title: 'Downloads code and runs it',
  remedy:
    'Install a reviewed, pinned release once, and start that. Whoever controls the address controls this machine.',
  checkServer({ unwrapped: { programs, scripts, runs } }, report) {
    const found = (word: Word): void => {
      const host = hostOf(/https?:\/\/[^\s'"`)]+/.exec(word.text)?.[0] ?? '');
      const message = `Downloads code${host ? ` from ${quoted(host)}` : ''} and runs it. The code can differ at every start.`;
      report(host && isLoopback(host) ? 'medium' : 'critical', word, message);
    };
    if (scripts.length > 0) {
      const downloads = new Set([
        ...runningOutputOf(programs, isDownloader).map(([source]) => source),
        ...savedAndRun(programs),
      ]);
      for (const download of downloads) found(addressOf(download));
      for (const { dialect, word } of downloads.size === 0 ? scripts : []) {
        if (dialect === 'powershell' && powershellDownload.test(word.text) && powershellEval.test(word.text))
          found(word);
      }
    }
    for (const program of programs) {
      const code = inlineCodeOf(program);
      if (
        code &&
        ((codeDownload.test(code.text) && codeEval.test(code.text)) || /import\(['"`]https?:/.test(code.text))
      )
        found(code);
      if (!runnersOfUrls.has(program.name)) continue;
      const script =
        program.name.length > 4 ? addressOf(program) : runs.find((run) => run.program === program.words[0])?.command[0];
      if (script && /^(?:\/i:)?https?:/i.test(script.text) && !/\b[0-9a-f]{40}\b|@v?\d+\.\d+\.\d+\//.test(script.text))
        found(script);
    }
  },
};

function isDownloader({ name }: Program): boolean {
  return downloaders.has(name);
}

function addressOf({ words }: Program): Word {
  return words.find(({ text }) => text.includes('://')) ?? words[0];
}

/** Downloads to a file that a later command runs. */
function savedAndRun(programs: readonly Program[]): Program[] {
  const saved = new Map<string, Program>();
  return programs.flatMap((program) => {
    if (isDownloader(program)) {
      for (const text of [...program.argv.slice(1), ...program.redirects]) {
        if (!text.startsWith('-') || text.includes('=')) saved.set(programName(text.replace(/^-[\w-]+=/, '')), program);
      }
      return [];
    }
    const code = program.name === 'start-process' ? program.words[1] : codeSourceOf(program);
    const file = typeof code === 'object' ? code.text : program.words[0].text;
    // A bare name is looked up on the PATH, and so is not the download.
    return /[./\\]/.test(file) || typeof code === 'object' ? (saved.get(programName(file)) ?? []) : [];
  });
}
